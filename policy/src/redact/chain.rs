//! Groups of digits that nobody asked for, followed until they prove to be a card number or not.

use super::figure::{Context, Figure, Form, is_filler};
use super::shape;
use super::token::{Gap, Kind, Token};
use super::utterance::Utterance;

/// The weight of talk after which a number is taken to have ended.
const PATIENCE: u8 = 10;

/// The fewest digits that a card has.
const CARD_DIGITS: usize = 13;

/// Enough for a card in pairs, each one echoed. It also bounds the turns that are held.
const MAX_GROUPS: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Chain {
    groups: Vec<String>,
    idle: u8,
    /// A payment was in hand as a group was said.
    paying: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Card,
    Harmless,
}

impl Chain {
    pub fn is_open(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Takes the figure if it could open a card number, or continue this one.
    pub fn take(&mut self, figure: &Figure, turn: &Utterance, paying: bool) -> bool {
        let fits = figure.form == Form::Digits
            && figure.context < Context::Priced
            && !shape::is_phone_number(figure)
            && match self.is_open() {
                true => figure.digits.len() >= 4 || figure.context == Context::Dictated,
                false => could_open(figure, turn, paying),
            };
        if fits {
            self.idle = 0;
            self.paying |= paying && (figure.digits.len() <= 4 || figure.group_starts.len() > 1);
            if self.groups.len() < MAX_GROUPS {
                self.groups.push(figure.digits.clone());
            }
        }
        fits
    }

    /// Ends a turn, and gives the verdict if there is one by now.
    pub fn advance(&mut self, weight: u8) -> Option<Verdict> {
        if !self.is_open() {
            return None;
        }
        self.idle = self.idle.saturating_add(weight);
        if self.is_haggling() {
            return Some(Verdict::Harmless);
        }
        if self.digits().len() >= CARD_DIGITS || self.groups.len() == MAX_GROUPS {
            return Some(Verdict::Card);
        }
        (self.idle > PATIENCE).then(|| self.verdict())
    }

    /// What the digits are if no more come. Half a card is kept back when a payment is in hand.
    pub fn verdict(&self) -> Verdict {
        let (all, digits) = (self.groups.concat(), self.digits());
        // A repeated group may be an echo or the card's own, as in 4242 4242 4242 4242.
        let repeats_itself = all.len() >= 15
            && (self.groups.windows(3).any(|three| three[0] == three[1] && three[1] == three[2])
                || !self.groups.chunks(2).all(|pair| matches!(pair, [said, echo] if said == echo))
                || shape::passes_luhn(&all));
        let is_half = self.paying && digits.len() >= 8 && shape::opens_like_card(&digits);
        match digits.len() >= CARD_DIGITS || repeats_itself || is_half {
            true => Verdict::Card,
            false => Verdict::Harmless,
        }
    }

    /// The verdict once somebody has called the digits a reference.
    pub fn verdict_if_explained(&self) -> Verdict {
        Self { paying: false, ..self.clone() }.verdict()
    }

    /// Round sums that change from turn to turn are offers.
    fn is_haggling(&self) -> bool {
        let is_round = |group: &String| {
            group.len() == 4
                && !group.starts_with('0')
                && (group.ends_with("00") || group.ends_with("50"))
        };
        self.digits().len() >= 12 && self.groups.iter().all(is_round)
    }

    /// The digits so far, without echoes.
    pub fn digits(&self) -> String {
        let mut groups: Vec<&str> = self.groups.iter().map(String::as_str).collect();
        groups.dedup_by(|next, kept| kept.ends_with(*next));
        groups.concat()
    }
}

fn could_open(figure: &Figure, turn: &Utterance, paying: bool) -> bool {
    let length = figure.digits.len();
    let run = &turn.tokens[figure.tokens.clone()];
    let has_thousands_mark = matches!(run, [first, second, ..] if first.word.len() <= 2 && second.kind == Kind::Written && second.gap == Gap::Tight && second.word.len() == 3);
    let is_amount =
        run.iter().any(|token| matches!(token.kind, Kind::Zeros(_))) || has_thousands_mark;
    let in_fours = length.is_multiple_of(4);
    let is_dictated = figure.context == Context::Dictated;
    let ends_turn = figure.tokens.end == turn.tokens.len();
    let digit_by_digit = run.len() == length && run.iter().all(Token::is_numeric);
    let before = turn.tokens[..figure.tokens.start].last();
    if has_thousands_mark
        || before.is_some_and(|it| it.is_spelled() || it.is_upper_case && it.word.len() <= 3)
    {
        return false;
    }
    let is_alone = || turn.tokens.iter().take(12).all(|it| it.is_numeric() || is_filler(&it.word));
    if !shape::opens_like_card(&figure.digits) {
        return paying && length >= 8 && in_fours && !figure.digits.starts_with('0');
    }
    match length {
        2 | 3 => paying && is_alone() && (digit_by_digit || length == 2),
        4 if is_amount => paying && is_dictated && figure.digits.ends_with("000"),
        4 => is_dictated || ends_turn && (paying || digit_by_digit),
        5..=14 if is_amount && length < 8 => false,
        5..=14 => in_fours || length == 10 || is_dictated && (paying || length == 6),
        _ => false,
    }
}
