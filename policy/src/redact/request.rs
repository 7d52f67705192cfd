//! The secrets that have been asked for, and whether a figure answers one.

use super::figure::{Context, Figure, Form};
use super::mask::Secret;
use super::shape;

// Time is counted in the weight of the turns since a request was last touched.
/// An answer may be wrapped in a sentence.
const FRESH: u8 = 12;
/// Bare digits are still the answer: "hang on, it's upstairs", "take your time".
const STALE: u8 = 45;
/// A complete answer may be read back.
const READ_BACK: u8 = 3;

/// At most one request for each kind of secret, in the order that they were made.
#[derive(Clone, Default)]
pub(super) struct Requests {
    open: Vec<Request>,
    idle: u8,
}

#[derive(Clone)]
struct Request {
    secret: Secret,
    /// The secret was only spoken of, so an answer is not waited for.
    in_passing: bool,
    /// A later question comes first.
    superseded: bool,
    digits_heard: usize,
    last_group: String,
}

impl Requests {
    pub fn add(&mut self, secret: Secret, in_passing: bool) {
        self.open.retain(|request| request.secret != secret || !request.is_answered());
        match self.open.iter_mut().find(|request| request.secret == secret) {
            Some(request) => request.in_passing &= in_passing,
            None => self.open.push(Request {
                secret,
                in_passing,
                superseded: false,
                digits_heard: 0,
                last_group: String::new(),
            }),
        }
        self.open.sort_by_key(|request| request.superseded);
        self.idle = 0;
    }

    /// Makes way for a new question. A card number that is under way may yet be finished.
    pub fn supersede(&mut self) {
        self.open.retain(|request| request.secret == Secret::Card && request.is_under_way());
        self.open.iter_mut().for_each(|request| request.superseded = true);
    }

    pub fn advance(&mut self, weight: u8) {
        self.idle = self.idle.saturating_add(weight);
        let idle = self.idle;
        self.open.retain(|request| idle <= request.patience());
    }

    pub fn awaits_any(&self) -> bool {
        self.open.iter().any(|request| !request.is_answered())
    }

    pub fn awaits(&self, secret: Secret) -> bool {
        let is_awaited = |it: &Request| !(it.is_answered() || it.in_passing);
        self.open.iter().any(|request| request.secret == secret && is_awaited(request))
    }

    pub fn has(&self, secret: Secret) -> bool {
        self.open.iter().any(|request| request.secret == secret)
    }

    pub fn is_under_way(&self, secret: Secret) -> bool {
        self.open.iter().any(|request| request.secret == secret && request.is_under_way())
    }

    /// The secret that a figure with no cue of its own is part of.
    pub fn answered_by(&self, figure: &Figure) -> Option<Secret> {
        let awaited = self.open.iter().filter(|request| !request.is_answered());
        let mut requests = awaited.chain(self.open.iter().rev().filter(|it| it.is_answered()));
        requests.find(|request| request.accepts(figure, self.idle)).map(|request| request.secret)
    }

    pub fn note_answer(&mut self, secret: Secret, digits: &str) {
        if !self.has(secret) {
            self.add(secret, false);
        }
        self.idle = 0;
        for request in self.open.iter_mut().filter(|request| request.secret == secret) {
            request.in_passing = false;
            if request.last_group != digits {
                request.digits_heard += digits.len();
                request.last_group = digits.chars().take(20).collect();
            }
        }
    }

    pub fn complete(&mut self, secret: Secret) {
        self.note_answer(secret, "");
        for request in self.open.iter_mut().filter(|request| request.secret == secret) {
            request.digits_heard = request.digits_heard.max(request.digits_wanted());
        }
    }
}

impl Request {
    fn digits_wanted(&self) -> usize {
        match self.secret {
            Secret::Card => 15,
            Secret::Id | Secret::Bank => 6,
            _ => 3,
        }
    }

    fn is_answered(&self) -> bool {
        self.digits_heard >= self.digits_wanted()
    }

    fn is_under_way(&self) -> bool {
        self.digits_heard > 0 && !self.is_answered()
    }

    fn patience(&self) -> u8 {
        match self.secret {
            // Their lengths vary, so more groups may follow.
            Secret::Card | Secret::Id | Secret::Bank if self.is_answered() => 2 * READ_BACK,
            _ if self.is_answered() || self.in_passing => READ_BACK + 1,
            Secret::Expiry => FRESH,
            _ if self.is_under_way() => 2 * FRESH,
            _ => STALE,
        }
    }

    fn accepts(&self, figure: &Figure, idle: u8) -> bool {
        let length = figure.digits.len();
        let is_dictated = figure.context == Context::Dictated;
        let may_look_like_phone = matches!(self.secret, Secret::Id | Secret::Bank);
        if !could_be(self.secret, figure) || !may_look_like_phone && is_written_phone_number(figure)
        {
            false
        } else if figure.form == Form::DateOrTime {
            is_dictated && !self.is_answered() && !self.in_passing && idle <= READ_BACK
        } else if self.secret == Secret::Code && self.is_answered() {
            // The rest of it, or another like it.
            let is_another = length == self.last_group.len() && length >= 4;
            is_dictated && self.digits_heard + length <= 10 && length <= 4
                || is_another && figure.context < Context::Priced
        } else if self.is_answered() || self.in_passing {
            is_dictated
        } else if idle > FRESH {
            is_dictated && length >= 4
        } else {
            let stands_out = match self.secret {
                Secret::Card if self.digits_heard == 0 => length.is_multiple_of(4) || length > 8,
                Secret::Card => length >= 4,
                Secret::Expiry => figure.form == Form::MonthYear || length == 4,
                _ => length >= 4 || (1..=READ_BACK).contains(&idle),
            };
            figure.context <= Context::Unclear || figure.context == Context::InPassing && stands_out
        }
    }
}

fn is_written_phone_number(figure: &Figure) -> bool {
    figure.group_starts.len() <= 4
        && figure.group_starts.len() > 2
        && shape::is_phone_number(figure)
}

/// Whether a figure can be all or part of this secret.
pub(super) fn could_be(secret: Secret, figure: &Figure) -> bool {
    let length = figure.digits.len();
    // One or two digits in a sentence are a count; by themselves, they are being dictated.
    let enough = length >= 3 || figure.context == Context::Dictated;
    figure.context != Context::Quantity
        && match (secret, figure.form) {
            (Secret::Expiry, Form::MonthYear | Form::DateOrTime) => true,
            (Secret::Expiry, Form::Digits) => enough && length <= 10,
            (Secret::Expiry, _) | (Secret::Card, Form::Lettered) => false,
            (Secret::Code, Form::Digits) => enough && length <= 16,
            (Secret::Code | Secret::Bank, Form::DateOrTime) => true,
            (_, Form::Digits) => enough,
            (_, Form::Lettered) => enough || length >= 2,
            _ => false,
        }
}
