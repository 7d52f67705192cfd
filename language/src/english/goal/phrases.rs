//! Cuts a goal into phrases, and tells what each is for.

use std::ops::Range;

use crate::english::figures::numbers;
use crate::english::lexicon::{Class, Marked};
use crate::english::text::Pause;

/// A list after "ask" goes on through phrases this short: "ask price, size and warranty".
const MAX_LISTED_WORDS: usize = 4;

#[derive(Debug, Clone)]
pub(super) struct Phrase {
    pub intent: Intent,
    pub words: Range<usize>,
    /// Where the words that only mark the intent end.
    pub body: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// It begins with a verb: "cancel my gym".
    Get,
    Ask,
    Avoid,
    /// "Must have parking".
    Require,
    /// How things stand: "it broke on Sunday".
    Background,
    /// "Just asking", "take the call".
    Remark,
    /// A thing, a day or a limit by itself.
    Bare,
}

pub(super) fn split(text: &Marked) -> Vec<Phrase> {
    let mut phrases: Vec<Phrase> = Vec::new();
    let mut start = 0;
    for at in 1..=text.words.len() {
        let is_asking = || mark(text, skip_fillers(text, start)).0 == Intent::Ask;
        let is_listing = phrases.last().is_some_and(|last| last.intent == Intent::Ask);
        if at == text.words.len() || begins_phrase(text, start, at, is_asking() || is_listing) {
            // The "with" of "cancel it with no fee" belongs to neither phrase.
            let words = skip_fillers(text, start)..at - usize::from(text.at(at - 1) == "with");
            if !words.is_empty() {
                phrases.push(classify(text, words, start, phrases.last()));
            }
            start = at;
        }
    }
    phrases
}

fn skip_fillers(text: &Marked, mut at: usize) -> usize {
    let fillers = ["and", "also", "but", "then", "please", "plus", "oh", "so", "just", "try to"];
    while text.skip_class(at, Class::OnlyAsking).is_none()
        && let Some(next) = text.skip_any(at, &fillers)
    {
        at = next;
    }
    at
}

fn begins_phrase(text: &Marked, start: usize, at: usize, is_asking: bool) -> bool {
    let next = mark(text, skip_fillers(text, at)).0;
    let is_colon = text.source[..text.words[at].bytes.start].trim_end().ends_with(':');
    let is_year = text.at(at).len() == 4 && text.at(at).starts_with("20");
    let is_in_date = is_year && text.words[at].pause == Pause::Comma && !text.is_content(at - 1);
    let is_verb = |word| matches!(word, "is" | "are" | "was" | "am" | "do" | "does" | "did");
    let is_helper = |word| matches!(word, "has" | "have" | "will" | "can" | "must" | "should");
    let before = text.at(at - 1);
    let gap = &text.source
        [text.words[at - 1].bytes.end.min(text.words[at].bytes.start)..text.words[at].bytes.start];
    match text.at(at) {
        _ if matches!(gap, " + " | " & ") => next != Intent::Bare || is_asking,
        _ if text.words[at].pause != Pause::None => !is_colon && !is_in_date,
        _ if at == skip_fillers(text, start) => false,
        "and" if is_asking => {
            next != Intent::Bare
                || matches!(text.at(at + 1), "the" | "any" | "about" | "their")
                || text.stretch(at, Pause::Comma).end - at <= MAX_LISTED_WORDS
                    && !matches!(text.at(at - 1), "parts" | "in")
        }
        "and" | "or" => {
            // "Get it fixed and working" is one thing; "cancel it and get a refund" is two.
            let has_object = !text.joined(at + 2).is_empty() && at > start + 1;
            next != Intent::Bare && (next != Intent::Get || has_object && text.at(at) == "and")
        }
        "but" | "also" | "because" | "since" => {
            text.at(at) != "since" || next == Intent::Background
        }
        // "A replacement not a refund", "a room with no deposit".
        "not" | "no" | "without" => {
            !is_asking
                && !text.joined(at + 1).is_empty()
                && !describes(text, &(start..at))
                && !is_verb(before)
                && !is_helper(before)
                && before != "or"
                && !text.is(at, Class::Idiom)
                && !text.is_any(at, &[Class::Ceiling, Class::Floor])
        }
        "must" => !describes(text, &(start..at)) && at > start + 1,
        _ => false,
    }
}

fn classify(text: &Marked, words: Range<usize>, start: usize, last: Option<&Phrase>) -> Phrase {
    let (mut intent, body) = mark(text, words.start);
    let is_any = text.at(words.start) == "any"
        && !words.clone().any(|at| text.is_any(at, &[Class::DayNoun, Class::TimeNoun]));
    let goes_on_asking = last.is_some_and(|last| last.intent == Intent::Ask)
        && text.words[start].pause != Pause::Stop;
    let is_named = words.clone().any(|at| text.is_naming(at));
    let has_limit = [Class::Ceiling, Class::Floor].iter().any(|&it| text.has_in(&words, it));
    let is_short = words.len() <= MAX_LISTED_WORDS && is_named && !has_limit;
    let is_listed =
        intent == Intent::Bare && (is_short || is_any) || text.at(words.start) == "about";
    // Whatever its words, what was typed with a question mark is a question.
    let is_questioned = text.words[words.end - 1].questioned
        && matches!(
            text.at(words.start),
            "is" | "are" | "does" | "do" | "did" | "has" | "will" | "can"
        );
    if goes_on_asking && is_listed || is_questioned {
        intent = Intent::Ask;
    }
    // "If they can't, ask for a credit" asks nothing in its first half.
    if matches!(text.at(words.start), "if" | "when") && !goes_on_asking && last.is_some() {
        let is_question = text
            .skip_any(words.start, &["when is", "when can", "when will", "when do", "when does"])
            .is_some();
        intent = if is_question { intent } else { Intent::Background };
    }
    if matches!(intent, Intent::Bare | Intent::Background)
        && let Some(hit) = text.hits_in(&words).find(|hit| hit.label == Class::MustHave)
        && text.at(hit.start) != "including"
    {
        return Phrase { intent: Intent::Require, body: hit.end.min(words.end), words };
    }
    let goes_on_describing = text.words[start].pause == Pause::None
        && last.is_some_and(|it| it.intent == Intent::Background);
    let has = |word| words.clone().any(|at| text.at(at) == word);
    // "Still no refund" and "no reply yet" say what is wrong, and forbid nothing.
    let is_lack = text.at(words.start) == "no"
        && (text.before(words.start) == "still"
            || ["yet", "received", "far"].into_iter().any(has)
                && !text.has_in(&words, Class::Committing)
                && !text.has_in(&words, Class::Paying)
            || text.at(words.start + 1) == "refund" && words.len() == 2);
    if intent == Intent::Bare && describes(text, &words)
        || intent == Intent::Avoid && (has("since") || goes_on_describing || is_lack)
    {
        intent = Intent::Background;
    }
    if matches!(intent, Intent::Bare | Intent::Background) && text.has_in(&words, Class::Listening)
    {
        intent = Intent::Remark;
    }
    Phrase { intent, body: body.min(words.end), words }
}

/// What the words at `at` begin, and where its body starts.
fn mark(text: &Marked, at: usize) -> (Intent, usize) {
    let after_subject = text.skip_any(at, &["i", "we"]).unwrap_or(at);
    let is = |class| text.skip_class(after_subject, class);
    let limit = is(Class::Ceiling).or(is(Class::Floor));
    let is_limit =
        limit.is_some_and(|end| !text.is_naming(end) || numbers::is_number(text.at(end)));
    let asks_for = text.at(at) == "ask"
        && text.skip_any(at + 1, &["for", "to", "them to", "them for"]).is_some();
    let is_order = after_subject == at || matches!(text.at(after_subject), "want" | "need");
    let wants = ["want to", "need to", "would like to", "would like", "am trying to"];
    if let Some(end) = is(Class::Listening).or(is(Class::OnlyAsking).filter(|_| !forbids(text, at)))
    {
        (Intent::Remark, end)
    } else if let Some(end) = is(Class::ToAsk).filter(|_| !asks_for && !is_check_in(text, at)) {
        (Intent::Ask, end)
    } else if text.skip_class(at, Class::Asking).is_some() {
        (Intent::Ask, at)
    } else if is_limit && !text.is(after_subject, Class::ToGet) {
        (Intent::Bare, at)
    } else if forbids(text, at) {
        (Intent::Avoid, is(Class::ToAvoid).unwrap_or(at))
    } else if let Some(end) = is(Class::MustHave) {
        (Intent::Require, end)
    } else if let Some(end) = text.skip_any(after_subject, &wants) {
        (Intent::Get, end)
    } else if asks_for || is(Class::ToGet).is_some() && is_order && !is_noun(text, at) {
        (Intent::Get, after_subject)
    } else {
        (Intent::Bare, at)
    }
}

/// "Don't renew" and "I'm not paying", but not "I didn't order it".
fn forbids(text: &Marked, at: usize) -> bool {
    let after_subject = text.skip_any(at, &["i", "we"]).unwrap_or(at);
    let is_excuse = after_subject > at
        && text
            .skip_any(after_subject, &["never", "no", "do not use", "do not have", "can not"])
            .is_some();
    text.skip_class(after_subject, Class::ToAvoid).is_some() && !is_excuse
}

/// "Check in on Friday" and "asking $90" ask nothing.
fn is_check_in(text: &Marked, at: usize) -> bool {
    text.skip_any(at, &["check in", "check out", "check up"]).is_some()
        || text.at(at) == "asking" && !text.at(at + 1).starts_with(char::is_alphabetic)
}

/// "Order" is no verb in "order never came", nor "rent" in "rent went up".
fn is_noun(text: &Marked, at: usize) -> bool {
    let next = text.joined(at + 1);
    let is_content_with = matches!(text.at(at), "ok" | "okay") && next == "with";
    is_finite(next)
        || text.is_hyphenated(at)
        || is_content_with
        || next.ends_with("ed") && text.joined(at + 2).is_empty()
}

/// Whether a phrase says how things stand, by having a subject and a verb.
fn describes(text: &Marked, words: &Range<usize>) -> bool {
    let has_subject = matches!(
        text.at(words.start),
        "i" | "we" | "they" | "it" | "he" | "she" | "there" | "because" | "since" | "last"
    );
    // A participle that ends the phrase is what is wanted: "four tyres fitted".
    let is_past = |at: usize| {
        let is_last = at + 1 == words.end && words.len() > 2;
        text.at(at).len() > 4
            && text.at(at).ends_with("ed")
            && !text.at(at).ends_with("eed")
            && !is_last
            && (at == words.start || !text.is_naming(at + 1) || words.len() == 2)
            || text.skip(at, "run out").is_some()
    };
    has_subject || words.clone().any(|at| is_finite(text.at(at)) || is_past(at))
}

fn is_finite(word: &str) -> bool {
    const VERBS: &str = "is are was were has had did does went got came broke says said keeps \
        never been paid bought took sent ran runs ends expires left lost sold stuck since ago \
        overdue wants";
    VERBS.split(' ').any(|verb| verb == word)
}
