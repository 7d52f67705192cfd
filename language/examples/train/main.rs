//! Trains the embedded reader from the examples beside this folder, and writes `weights/`.
//!
//! ```sh
//! cargo run -p ghost-language --example train               # train on every example
//! cargo run -p ghost-language --example train -- --measure  # hold a tenth out, and score on it
//! ```

mod corpus;

use std::path::Path;

use corpus::{Block, Turn};
use ghost_classifier::{Classifier, Example, train};
use ghost_language::english::features::{Lead, Tokens};
use ghost_language::{Act, Role, Speaker};

/// The examples for each classifier.
#[derive(Default)]
struct Lessons {
    boundaries: Vec<Example>,
    your_acts: Vec<Example>,
    their_acts: Vec<Example>,
    roles: Vec<Example>,
    speakers: Vec<Example>,
    outcomes: Vec<Example>,
}

/// This share of a call is over before its turns say anything of how it will end.
const OPENING: f32 = 0.3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let measures = std::env::args().any(|argument| argument == "--measure");
    let (mut taught, mut held_out) = (Lessons::default(), Lessons::default());
    for (index, block) in corpus::read(&root.join("examples"))?.iter().enumerate() {
        (if measures && index % 10 == 0 { &mut held_out } else { &mut taught }).add(block);
    }
    let acts: Vec<_> = Act::ALL.iter().map(|act| act.name()).collect();
    let roles: Vec<_> = Role::ALL.iter().map(|role| role.name()).collect();
    for (name, labels, examples, tests) in [
        ("boundaries", &["boundary", "none"][..], taught.boundaries, held_out.boundaries),
        ("your-acts", &acts, taught.your_acts, held_out.your_acts),
        ("their-acts", &acts, taught.their_acts, held_out.their_acts),
        ("roles", &roles, taught.roles, held_out.roles),
        ("speakers", &["you", "them"], taught.speakers, held_out.speakers),
        ("outcomes", &["deal", "none"], taught.outcomes, held_out.outcomes),
    ] {
        let weights = train(&examples, u8::try_from(labels.len())?);
        println!("{name}: {} examples, {} kB", examples.len(), weights.len() / 1000);
        match measures {
            true => report(Classifier::new(&weights).ok_or("bad weights")?, labels, &tests),
            false => {
                std::fs::write(root.join("weights").join(name).with_extension("bin"), weights)?
            }
        }
    }
    Ok(())
}

impl Lessons {
    fn add(&mut self, block: &Block) {
        let turns = &block.turns;
        for (index, turn) in turns.iter().enumerate() {
            let other = turns[..index].iter().rfind(|other| other.speaker != turn.speaker);
            let other = other.iter().flat_map(|other| &other.clauses).flat_map(|(_, acts)| acts);
            let other: Vec<_> = other.copied().collect();
            let tokens = Tokens::new(&turn.text);
            let labels = vec![usize::from(turn.speaker != Speaker::You)];
            self.speakers.push(Example { features: tokens.speaker(), labels });
            let is_telling = (index + 1) as f32 > OPENING * turns.len() as f32;
            if let Some(is_deal) = block.is_deal.filter(|_| is_telling) {
                let own: Vec<_> = turn.clauses.iter().flat_map(|(_, acts)| acts).copied().collect();
                let features =
                    tokens.outcome(&own, Lead { speaker: turn.speaker, other: &other, own: &[] });
                self.outcomes.push(Example { features, labels: vec![usize::from(!is_deal)] });
            }
            self.add_turn(turn, &tokens, &other);
            self.add_run_ons(turn, &tokens, &other);
            // A turn that stands alone was labelled whole, and shows no boundaries.
            if turns.len() == 1 {
                continue;
            }
            self.add_boundaries(turn, &tokens);
            if tokens.is_punctuated() {
                self.add_boundaries(turn, &tokens.unpunctuated());
            }
        }
    }

    fn add_boundaries(&mut self, turn: &Turn, tokens: &Tokens) {
        let starts: Vec<_> =
            turn.clauses.iter().map(|(span, _)| tokens.within(span).start).collect();
        for at in tokens.gaps() {
            let start = starts.iter().copied().rfind(|&start| start < at).unwrap_or(0);
            let labels = vec![usize::from(!starts.contains(&at))];
            self.boundaries.push(Example { features: tokens.boundary(at, start), labels });
        }
    }

    /// The reader sometimes misses a boundary. An apology that runs on into a refusal still refuses.
    fn add_run_ons(&mut self, turn: &Turn, tokens: &Tokens, other: &[Act]) {
        let lead = Lead { speaker: turn.speaker, other, own: &[] };
        let is_filler = |act: &Act| matches!(act, Act::Other | Act::Acknowledge);
        if let [(first, opening), (second, acts), ..] = &turn.clauses[..]
            && opening.iter().all(is_filler)
            && let clause = tokens.within(&(first.start..second.end))
            && !clause.is_empty()
        {
            let labels = acts.iter().map(|&act| act as usize).collect();
            self.acts_of(turn.speaker)
                .push(Example { features: tokens.act(&clause, lead), labels });
        }
    }

    fn acts_of(&mut self, speaker: Speaker) -> &mut Vec<Example> {
        if speaker == Speaker::You { &mut self.your_acts } else { &mut self.their_acts }
    }

    fn add_turn(&mut self, turn: &Turn, tokens: &Tokens, other: &[Act]) {
        let mut lead = Lead { speaker: turn.speaker, other, own: &[] };
        for (span, acts) in &turn.clauses {
            let clause = tokens.within(span);
            if clause.is_empty() {
                continue;
            }
            let labels = acts.iter().map(|&act| act as usize).collect();
            self.acts_of(turn.speaker)
                .push(Example { features: tokens.act(&clause, lead), labels });
            for (figure, role) in turn.figures.iter().filter(|(it, _)| span.contains(&it.start)) {
                let features = tokens.role(&tokens.within(figure), &clause, acts, lead);
                self.roles.push(Example { features, labels: vec![*role as usize] });
            }
            lead.own = acts;
        }
    }
}

/// Precision and recall of each label, given the right clauses and the right acts before them.
fn report(classifier: Classifier, labels: &[&str], tests: &[Example]) {
    let scores: Vec<_> = tests.iter().map(|test| classifier.scores(&test.features)).collect();
    let mut f1s = Vec::new();
    for (label, name) in labels.iter().enumerate() {
        let cases = || {
            let case = |(test, scores): (&Example, &Vec<f32>)| {
                (test.labels.contains(&label), scores[label] >= 0.35)
            };
            tests.iter().zip(&scores).map(case)
        };
        let count = |wanted: fn(&(bool, bool)) -> bool| cases().filter(wanted).count() as f32;
        let (there, found, right) = (count(|it| it.0), count(|it| it.1), count(|it| it.0 && it.1));
        if there >= 5.0 {
            let (precision, recall) = (right / found, right / there);
            println!("  {name:10} {there:5}  precision {precision:.2}  recall {recall:.2}");
            f1s.push(2.0 * right / (there + found));
        }
    }
    println!("  macro F1 {:.3}", f1s.iter().sum::<f32>() / f1s.len() as f32);
}
