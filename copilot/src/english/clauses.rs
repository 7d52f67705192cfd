//! Cuts a text into clauses, with or without punctuation, and decides why each value was said.

use std::ops::Range;
use std::sync::LazyLock;

use super::figures::Figure;
use super::text::{Pause, Text, stem};
use crate::phrases::{Hit, Phrases};
use crate::reading::{Claim, Clause, Cue, Cues, Mention, Reading, Role};
use crate::value::{Bound, Kind, Value};

/// How many words a "no" reaches forward.
const NEGATION_REACH: usize = 7;

static CONDITIONS: LazyLock<Phrases<(&str, bool)>> = LazyLock::new(|| {
    Phrases::parse(include_str!("conditions.txt"), |heading| {
        Some(heading.strip_prefix("not ").map_or((heading, true), |key| (key, false)))
    })
});

pub(super) fn assemble(text: &Text, mut figures: Vec<Figure>) -> Reading {
    drop_corrected(text, &mut figures);
    let ranges = split(text, &figures);
    let conditions = CONDITIONS.find(&text.words);
    let mut sentence = 0;
    let mut reading = Reading {
        name: text.own_name(),
        word_count: text.words.len(),
        dangling: text.is_dangling(),
        ..Reading::default()
    };
    for (index, words) in ranges.iter().enumerate() {
        sentence += usize::from(index > 0 && text.words[words.start].pause == Pause::Stop);
        let mut cues = Cues::default();
        hits_in(text, words).for_each(|hit| cues.insert(hit.label));
        let ends_sentence = text.words.get(words.end).is_none_or(|next| next.pause == Pause::Stop);
        let question =
            cues.has(Cue::Question) || ends_sentence && text.words[words.start].questioned;
        let claims = claims(text, words, &conditions, &figures);
        reading.clauses.push(Clause { cues, sentence, question, claims });

        for figure in figures.iter().filter(|figure| words.contains(&figure.words.start)) {
            if is_manner_of_speaking(text, figure, &figures, cues) {
                continue;
            }
            reading.mentions.push(Mention {
                value: figure.value.clone(),
                role: role(text, figure, words, &figures),
                bound: bound(text, &figure.words),
                clause: index,
                bytes: text.bytes(figure.words.clone()),
            });
        }
    }
    reading
}

/// What the words in `range` claim, for a goal's must-haves.
pub(super) fn claims_of(text: &Text, range: &Range<usize>) -> Vec<Claim> {
    claims(text, range, &CONDITIONS.find(&text.words), &[])
}

pub(super) fn bound(text: &Text, words: &Range<usize>) -> Bound {
    let ends_before = |cue| {
        let leads = |hit: &&Hit<Cue>| {
            hit.end <= words.start
                && (hit.end..words.start).all(|at| matches!(text.at(at), "the" | "about"))
        };
        text.hits_of(cue).filter(leads).map(|hit| hit.end - hit.start).max()
    };
    let follows = |cue| text.hits_of(cue).any(|hit| hit.start == words.end);
    // The longer phrase wins: "not before" over "before".
    let (earlier, later) = (ends_before(Cue::OrEarlier), ends_before(Cue::OrLater));
    if earlier > later || follows(Cue::TrailingEarlier) || text.at(words.start) == "within" {
        Bound::OrEarlier
    } else if later.is_some() || follows(Cue::TrailingLater) {
        Bound::OrLater
    } else if ends_before(Cue::About).is_some() || text.at(words.end) == "ish" {
        Bound::About
    } else {
        Bound::Exactly
    }
}

fn hits_in<'a>(text: &'a Text, words: &'a Range<usize>) -> impl Iterator<Item = &'a Hit<Cue>> {
    let first = text.hits.partition_point(|hit| hit.start < words.start);
    text.hits[first..].iter().take_while(|hit| hit.start < words.end)
}

/// "Tuesday, sorry, Wednesday" means Wednesday.
fn drop_corrected(text: &Text, figures: &mut Vec<Figure>) {
    let corrects = |old: &Figure, new: &Figure| {
        let mut between = old.words.end..new.words.start;
        old.value.kind() == new.value.kind()
            && between.len() <= 5
            && between.clone().any(|at| text.is(at, Cue::Correction))
            && between.all(|at| {
                text.is(at, Cue::Correction)
                    || matches!(
                        text.at(at),
                        "at" | "on" | "for" | "it" | "is" | "that" | "oh" | "no"
                    )
            })
    };
    figures.dedup_by(|new, old| {
        let corrected = corrects(old, new);
        if corrected {
            std::mem::swap(old, new);
        }
        corrected
    });
}

fn split(text: &Text, figures: &[Figure]) -> Vec<Range<usize>> {
    let mut bound_to_previous = vec![false; text.words.len()];
    let spans = text.hits.iter().map(|hit| hit.start..hit.end);
    for span in spans.chain(figures.iter().map(|figure| figure.words.clone())) {
        bound_to_previous[span.start + 1..span.end].fill(true);
    }
    let in_figure = |at: usize| figures.iter().any(|figure| figure.words.contains(&at));
    let mut clauses = Vec::new();
    let mut start = 0;
    for (at, word) in text.words.iter().enumerate().skip(1) {
        let is_break = word.pause != Pause::None || opens_clause(text, at);
        if !is_break || bound_to_previous[at] {
            continue;
        }
        // In "Friday, I can't do" the day belongs to what follows.
        let is_lead_in = |at| {
            in_figure(at)
                || matches!(text.at(at), "on" | "for" | "at" | "so" | "and" | "oh" | "well" | "but")
        };
        let is_topic = word.pause != Pause::Stop
            && !matches!(text.at(at), "but" | "no" | "not")
            && (start..at).all(is_lead_in)
            && (start..at).any(in_figure);
        if !is_topic {
            clauses.push(start..at);
            start = at;
        }
    }
    clauses.extend((start < text.words.len()).then_some(start..text.words.len()));
    clauses
}

fn opens_clause(text: &Text, at: usize) -> bool {
    let is_subject =
        |word| matches!(word, "i" | "we" | "you" | "it" | "that" | "there" | "they" | "he" | "she");
    let is_verb = |word| {
        matches!(
            word,
            "am" | "is" | "are" | "was" | "have" | "has" | "can" | "could" | "do" | "does"
        ) || matches!(
            word,
            "will" | "would" | "only" | "just" | "need" | "shall" | "should" | "may"
        )
    };
    let (before, word, next) = (text.at(at - 1), text.at(at), text.joined(at + 1));
    let is_subordinate = matches!(
        before,
        "if" | "that" | "when" | "what" | "all" | "think" | "as" | "but" | "once" | "whether"
    );
    let opens = |cue| text.hits_of(cue).any(|hit| hit.start == at);
    matches!(word, "but" | "however" | "although" | "otherwise" | "unless" | "because" | "if")
        || matches!(word, "i" | "we") && !is_subordinate && !is_verb(before)
        || is_subject(word)
            && is_verb(next)
            && !is_subordinate
            && !is_verb(before)
            && !text.is(at + 1, Cue::Question)
        || opens(Cue::Question) && !is_subordinate
}

/// "How can I help you today" and "the best I can do today" name no day.
fn is_manner_of_speaking(text: &Text, figure: &Figure, figures: &[Figure], cues: Cues) -> bool {
    let is_today = matches!(&figure.value, Value::Day(day) if day.spoken == "today");
    let sentence = text.stretch(figure.words.start, Pause::Stop);
    let beside = |wanted: fn(&Kind) -> bool| {
        figures
            .iter()
            .any(|other| sentence.contains(&other.words.start) && wanted(&other.value.kind()))
    };
    let is_social = cues.any(&[Cue::Pleasantry, Cue::Closing, Cue::Greeting, Cue::Farewell]);
    let is_scheduled = beside(|kind| matches!(kind, Kind::Time));
    let is_priced = beside(|kind| *kind == Kind::Amount) && !cues.any(&[Cue::Deal, Cue::ReadBack]);
    let is_wished =
        figure.value.kind() != Kind::Amount && text.is(figure.words.end - 1, Cue::Farewell);
    is_wished || is_today && (is_social || !is_scheduled && (is_priced || cues.has(Cue::Firm)))
}

fn role(text: &Text, figure: &Figure, clause: &Range<usize>, figures: &[Figure]) -> Role {
    let kind = figure.value.kind();
    let words = &figure.words;
    if kind == Kind::Code {
        return if figure.is_reference { Role::Reference } else { Role::Aside };
    }
    // A cue governs only as far as the next value of the same kind.
    let rivals = || {
        figures
            .iter()
            .filter(|other| other.value.kind() == kind && clause.contains(&other.words.start))
    };
    let is_listed = |from: usize, to: usize| {
        (from..to).all(|at| matches!(text.at(at), "or" | "and" | "nor" | "on" | "at"))
    };
    let previous = rivals()
        .rfind(|other| other.words.end <= words.start && !is_listed(other.words.end, words.start));
    let next = rivals()
        .find(|other| other.words.start >= words.end && !is_listed(words.end, other.words.start));
    let (from, to) = (
        previous.map_or(clause.start, |other| other.words.end),
        next.map_or(clause.end, |other| other.words.start),
    );

    let deciding = [
        Cue::Refusal,
        Cue::Failure,
        Cue::Denial,
        Cue::Decline,
        Cue::Offer,
        Cue::Only,
        Cue::Firm,
        Cue::Past,
        Cue::Aside,
        Cue::Ending,
        Cue::Elsewhere,
        Cue::Accept,
    ];
    let decides = |hit: &&Hit<Cue>| {
        deciding.contains(&hit.label)
            && (!matches!(hit.label, Cue::Aside | Cue::Ending) || kind != Kind::Amount)
    };
    let hits = || hits_in(text, clause).filter(decides);
    // In "Friday is full Saturday is open", "is full" has its subject already.
    let is_spent = |hit: &Hit<Cue>| {
        previous.is_some_and(|other| {
            hit.start <= other.words.end + 1 && other.words.start <= clause.start + 2
        }) && !matches!(hit.label, Cue::Offer | Cue::Only | Cue::Firm)
    };
    let before = hits().filter(|hit| hit.start < words.start && hit.end > from && !is_spent(hit));
    let before = before.max_by_key(|hit| (hit.end.min(words.start), hit.end - hit.start));
    let after = hits().find(|hit| hit.start >= words.end && hit.start < to);
    let is_negative = |hit: &&Hit<Cue>| {
        matches!(hit.label, Cue::Refusal | Cue::Failure | Cue::Denial | Cue::Decline)
    };
    let is_predicate =
        |hit: &&Hit<Cue>| is_negative(hit) && hit.start <= words.end + 1 && hit.end == clause.end;
    let governor = after.filter(is_predicate).or(before).or(after);

    let is_negated = matches!(text.before(words.start), "not" | "no" | "except")
        || words.start >= 2
            && text
                .skip_any(
                    words.start - 2,
                    &["not on", "not at", "not for", "instead of", "rather than"],
                )
                .is_some();
    if is_negated || governor.as_ref().is_some_and(is_negative) {
        return Role::Refused;
    }
    if governor.is_some_and(|hit| matches!(hit.label, Cue::Past | Cue::Aside | Cue::Elsewhere)) {
        return Role::Aside;
    }
    let is_linked = matches!(text.before(words.start), "to" | "until" | "till" | "through");
    let ends_range = kind == Kind::Day && previous.is_some() && is_linked && !text.has(Cue::Moving);
    if ends_range || governor.is_some_and(|hit| hit.label == Cue::Ending) {
        return Role::Ending;
    }
    if text.before(words.start) == "from"
        && next.is_some_and(|next| text.before(next.words.start) == "to")
    {
        return if kind == Kind::Amount || text.has(Cue::Moving) {
            Role::Aside
        } else {
            Role::Proposed
        };
    }
    if kind != Kind::Amount {
        return Role::Proposed;
    }
    let near = |cue, reach_before: usize, reach_after: usize| {
        let close = |hit: &Hit<Cue>| {
            hit.end > from
                && hit.start < to
                && hit.end + reach_before > words.start
                && hit.start < words.end + reach_after
        };
        text.hits_of(cue).any(close)
    };
    let is_result = matches!(text.before(words.start), "to" | "at" | "for" | "pay");
    if near(Cue::Later, 7, 2) {
        Role::Later
    } else if near(Cue::Discount, 2, 1) && (!is_result || text.joined(words.end) == "off") {
        Role::Discount
    } else if near(Cue::Extra, 3, 2)
        && !is_result
        && !matches!(text.joined(words.end), "plus" | "with" | "including" | "and" | "no")
    {
        Role::Extra
    } else {
        Role::Proposed
    }
}

fn claims(
    text: &Text,
    clause: &Range<usize>,
    conditions: &[Hit<(&str, bool)>],
    figures: &[Figure],
) -> Vec<Claim> {
    let is_affirmed = |words: Range<usize>| {
        let reach =
            (clause.start.max(words.start.saturating_sub(NEGATION_REACH))..words.start).rev();
        let scope =
            reach.take_while(|&at| !matches!(text.at(at), "and" | "just" | "only" | "so" | "plus"));
        let negates = |&at: &usize| {
            let is_idiom = text.is(at, Cue::Harmless) && !text.is(at + 1, Cue::Extra)
                || text.is(at, Cue::Firm);
            text.words[at].is_negation() && !is_idiom
                || matches!(text.at(at), "waive" | "waiving" | "non" | "remove" | "drop" | "unable")
        };
        let subject_end = (words.end..clause.end.min(words.end + 3))
            .find(|&at| matches!(text.at(at), "is" | "are" | "will" | "has" | "does"));
        let denied_after = subject_end.is_some_and(|verb| {
            (verb + 1..clause.end.min(verb + 3)).any(|at| {
                matches!(
                    text.at(at),
                    "not" | "waived" | "unavailable" | "closed" | "broken" | "gone"
                )
            })
        });
        (scope.filter(negates).count() + usize::from(denied_after)) % 2 == 0
    };
    let known: Vec<_> = conditions.iter().filter(|hit| clause.contains(&hit.start)).collect();
    let is_inner = |hit: &Hit<(&str, bool)>| {
        known.iter().any(|outer| {
            outer.label.0 == hit.label.0
                && outer.start <= hit.start
                && hit.end <= outer.end
                && outer.end - outer.start > hit.end - hit.start
        })
    };
    let known_claims = known.iter().filter(|hit| !is_inner(hit)).map(|hit| Claim {
        key: hit.label.0.to_owned(),
        holds: hit.label.1 == is_affirmed(hit.start..hit.end),
        known: true,
    });
    let is_word = |&at: &usize| {
        text.is_content(at)
            && !figures.iter().any(|figure| {
                figure.words.contains(&at) && !matches!(figure.value, Value::Count(..))
            })
    };
    let word_claims = clause.clone().filter(is_word).map(|at| Claim {
        key: stem(text.at(at)).to_owned(),
        holds: is_affirmed(at..at + 1),
        known: false,
    });
    known_claims.chain(word_claims).collect()
}
