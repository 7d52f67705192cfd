//! The embedded reader: from the words of a turn to its [`Reading`], with no key and no download.

mod acts;
mod entailment;
mod findings;
mod guards;
mod labels;
mod mentions;
mod topics;
mod weights;

use std::collections::BTreeMap;
use std::ops::Range;

pub use self::entailment::{Check, Judgement, checks, weigh};
use self::weights::SPEAKERS;
use super::features::Tokens;
use super::figures::{self, Figure};
use super::keywords::{Index, Keywords};
use super::lexicon::{Class, Marked};
use super::line::{self, Sign};
use super::menu;
use super::text::Text;
use super::utterance;
use crate::reading::{Act, Certainty, Clause, Form, Reading, Situation, Span, Speaker};
use crate::value::Value;

/// How sure the classifier must be to say who spoke.
const SPEAKER_CERTAINTY: f32 = 0.9;

/// A turn, with what every step of reading it needs.
struct Turn<'a> {
    text: &'a Marked<'a>,
    tokens: Tokens,
    figures: Vec<Figure>,
    situation: &'a Situation<'a>,
}

/// A clause, by its words.
struct Part {
    words: Range<usize>,
    acts: BTreeMap<Act, Certainty>,
    keywords: Keywords,
}

pub fn read(source: &str, situation: &Situation) -> Reading {
    let text = Marked::new(source);
    let speaker = situation.speaker;
    let recorded = (speaker != Speaker::You).then(|| recorded_form(&text, situation)).flatten();
    if let Some(form) = utterance::is_foreign(&text).then_some(Form::Foreign).or(recorded) {
        return Reading { speaker, form, ..Reading::default() };
    }
    let figures = figures::find(&text, &situation.figures);
    let turn = Turn { text: &text, tokens: Tokens::of(&text), figures, situation };
    let parts = turn.parts(&Index::new(&text));
    if turn.is_advert(&parts) {
        return Reading { speaker, form: Form::Hold, ..Reading::default() };
    }
    let clause = |(place, part): (usize, &Part)| Clause {
        span: text.bytes(part.words.clone()),
        acts: part.acts.clone(),
        mentions: turn.mentions(&parts, place),
    };
    Reading {
        speaker,
        clauses: parts.iter().enumerate().map(clause).collect(),
        findings: turn.findings(&parts),
        asks: turn.topics(&parts),
        name: text.own_name(),
        leaning: turn.leaning(&parts),
        form: spoken_form(&text),
        ..Reading::default()
    }
}

/// Who would say this, when one microphone hears both. `None` unless the words make it plain.
pub fn guess_speaker(source: &str) -> Option<Speaker> {
    match SPEAKERS.scores(&Tokens::new(source).speaker())[0] {
        you if you >= SPEAKER_CERTAINTY => Some(Speaker::You),
        you => (you <= 1.0 - SPEAKER_CERTAINTY).then_some(Speaker::Them),
    }
}

/// The figures in some words that are no turn of the call.
pub fn values_in(source: &str) -> Vec<(Span, Value)> {
    let text = Text::new(source);
    let figures = figures::find(&text, &figures::Context::default());
    figures.into_iter().map(|figure| (text.bytes(figure.words), figure.value)).collect()
}

/// Whether these words finish a turn that stopped in this form.
pub fn goes_on(form: &Form, words: &str) -> bool {
    match form {
        Form::Unfinished => true,
        Form::OpenNumber => {
            figures::continues_number(words) || figures::code_group(&Text::new(words)).is_some()
        }
        _ => false,
    }
}

fn recorded_form(text: &Marked, situation: &Situation) -> Option<Form> {
    match line::sign(text)? {
        Sign::Menu => Some(Form::Menu(menu::best_option(text, &situation.goal.agenda))),
        Sign::Hold => Some(Form::Hold),
        Sign::Voicemail => Some(Form::Voicemail),
        _ => None,
    }
}

fn spoken_form(text: &Marked) -> Form {
    // "Your reference is T for tango" has too little in it yet to be read as one.
    let is_spelling = text.has(Class::Reference) && text.before(text.words.len() - 1) == "for";
    match figures::code_group(text) {
        Some(group) => Form::CodeGroup(group),
        None if text.is_dangling() => Form::Unfinished,
        None if text.ends_in_number() || is_spelling => Form::OpenNumber,
        None => Form::Sentence,
    }
}

impl Turn<'_> {
    /// Whether a recording is speaking. In a queue, so is whatever only sells.
    fn is_advert(&self, parts: &[Part]) -> bool {
        let is_live = [Class::Greeting, Class::Introduction, Class::Live, Class::Opener];
        let sells =
            |part: &Part| part.may(&[Act::Recording, Act::Upsell, Act::Offer, Act::Pressure]);
        let is_recording = |part: &Part| part.acts.get(&Act::Recording) == Some(&Certainty::Sure);
        match self.situation.is_queueing {
            true => parts.iter().any(sells) && !is_live.iter().any(|&it| self.text.has(it)),
            false => !parts.is_empty() && parts.iter().all(is_recording),
        }
    }
}

impl Part {
    /// Whether it is at least likely to do any of these.
    fn does(&self, acts: &[Act]) -> bool {
        acts.iter().any(|act| self.acts.get(act) >= Some(&Certainty::Likely))
    }

    /// Whether it possibly does any of these.
    fn may(&self, acts: &[Act]) -> bool {
        acts.iter().any(|act| self.acts.contains_key(act))
    }

    fn likely(&self) -> Vec<Act> {
        self.acts.keys().copied().filter(|&act| self.does(&[act])).collect()
    }
}
