//! Follows what a call is about, and so what its next figure may be.

mod judge;

use std::ops::Range;

use judge::{Judgement, extent};

use super::chain::{Chain, Verdict};
use super::cue::{Cue, Topic};
use super::figure::{Figure, Form, is_filler};
use super::known::Known;
use super::mask::{Mask, Secret};
use super::password::Passwords;
use super::request::Requests;
use super::shape;
use super::spelling::spelled_value;
use super::token::{Gap, Kind, Token};
use super::utterance::Utterance;
use super::vocabulary::Words;

// How many turns a subject stays in the air.
const PAYMENT_TURNS: u8 = 12;
/// Room for the expiry date and the name, each asked for and given, before the security code.
const CARD_TURNS: u8 = 9;
const BANK_TURNS: u8 = 8;
const REFERENCE_TURNS: u8 = 6;
const SHORT_TURNS: u8 = 3;

const MAX_REFERENCE_DIGITS: usize = 34;

#[derive(Clone, Default)]
pub(super) struct Dialogue {
    requests: Requests,
    passwords: Passwords,
    chain: Chain,
    /// The harmless thing that was asked for, or is being given in groups.
    vouched: Option<Vouched>,
    /// The latest figure that a cue vouched for, which is harmless when it is echoed.
    last_reference: String,
    payment_turns: u8,
    card_turns: u8,
    bank_turns: u8,
    booking_turns: u8,
}

#[derive(Clone, Copy)]
struct Vouched {
    topic: Topic,
    under_way: bool,
    turns: u8,
}

pub(super) struct Reading {
    pub masks: Vec<Mask>,
    /// On the digits that were suspect until this turn, its own included.
    pub verdict: Option<Verdict>,
}

impl Dialogue {
    pub fn read(&mut self, turn: &Utterance, known: &mut Known) -> Reading {
        self.note_subjects(turn);
        let mut masks = known.find(turn);
        masks.extend(self.spelled_answer(turn));
        let mut verdict = self.chain_explained_by(turn);
        let mut vouched_spans: Vec<Range<usize>> = Vec::new();
        let (mut cues_followed, mut is_new_question, mut previous_end) = (0, true, 0);
        for figure in &turn.figures {
            let cues = turn.cues_before(figure.tokens.start);
            self.follow(turn, &cues[cues_followed..], &mut is_new_question);
            cues_followed = cues.len();
            match self.judge(turn, figure, previous_end, known) {
                Judgement::Secret(secret) => {
                    if secret == Secret::Card
                        && self.chain.is_open()
                        && !shape::starts_with_card(figure)
                    {
                        verdict = Some(Verdict::Card);
                    }
                    self.note_secret(secret, figure, known);
                    if !matches!(figure.form, Form::Masked(_)) {
                        masks.push(Mask::new(turn.span(&extent(turn, figure, secret)), secret));
                    }
                }
                Judgement::Harmless(topic) => {
                    vouched_spans.push(turn.span(&figure.tokens));
                    self.note_harmless(topic, turn, figure);
                }
                Judgement::Unexplained => {
                    let paying = self.payment_turns > 0 || self.requests.has(Secret::Card);
                    if self.chain.take(figure, turn, paying) {
                        masks.push(Mask::new(turn.span(&figure.tokens), Secret::Suspect));
                        verdict = verdict.filter(|&verdict| verdict == Verdict::Card);
                    }
                }
            }
            previous_end = figure.tokens.end;
        }
        self.follow(turn, &turn.cues[cues_followed..], &mut is_new_question);

        for (span, secret) in shape::lettered(turn.text) {
            let at = vouched_spans.partition_point(|vouched| vouched.end <= span.start);
            if vouched_spans.get(at).is_none_or(|vouched| vouched.start >= span.end) {
                masks.push(Mask::new(span, secret));
            }
        }
        let mut passwords = self.passwords.read(turn, known);

        passwords.append(&mut masks);
        let verdict = self.end_turn(turn, verdict, known);
        Reading { masks: passwords, verdict }
    }

    /// The verdict on suspect digits if the call ends here.
    pub fn finish(&mut self) -> Verdict {
        std::mem::take(&mut self.chain).verdict()
    }

    pub fn has_suspect_digits(&self) -> bool {
        self.chain.is_open()
    }

    pub fn is_taking_card(&self) -> bool {
        self.card_turns > 0
    }

    /// Takes on what another hearing of a recent turn left open.
    pub fn expect_as_well(&mut self, other: Self) {
        if !self.requests.awaits_any() && other.requests.awaits_any() {
            (self.requests, self.vouched) = (other.requests, None);
        }
        if !self.chain.is_open() {
            self.chain = other.chain;
        }
        self.passwords.expect_as_well(other.passwords);
        self.payment_turns = self.payment_turns.max(other.payment_turns);
        self.card_turns = self.card_turns.max(other.card_turns);
    }

    /// A code or an identity number that was asked for, given in letters and digits.
    fn spelled_answer(&self, turn: &Utterance) -> Option<Mask> {
        let is_awaited = |secret: &Secret| self.requests.awaits(*secret) && self.vouched.is_none();
        let secret = [Secret::Code, Secret::Id].into_iter().find(is_awaited)?;
        let value = spelled_value(&turn.tokens).filter(|_| turn.cues.is_empty())?;
        let has_digit = turn.tokens[value.clone()].iter().any(Token::is_numeric);
        has_digit.then(|| Mask::new(turn.span(&value), secret))
    }

    fn note_subjects(&mut self, turn: &Utterance) {
        static BOOKING: Words = Words::new("booked booking reserved reservation ordered reserva");
        static TEXTING: Words = Words::new("texted text sms verify phone mobile");
        static CLOSING: Words = Words::new("thanks thank great perfect lovely gracias danke");
        if turn.mentions(Topic::Payment) || turn.mentions(Topic::Secret(Secret::Card)) {
            self.payment_turns = PAYMENT_TURNS;
        }
        if turn.mentions(Topic::Secret(Secret::Bank)) {
            self.bank_turns = BANK_TURNS;
        }
        if turn.has_any(&TEXTING) && !turn.tokens.iter().any(|token| token.word == "booked") {
            self.booking_turns = 0;
        } else if turn.mentions(Topic::Reference) || turn.has_any(&BOOKING) {
            self.booking_turns = SHORT_TURNS;
        }
        let moves_on = turn.figures.is_empty() && (turn.weight() > 1 || turn.has_any(&CLOSING));
        self.vouched.take_if(|it| it.under_way && moves_on || turn.mentions(Topic::Payment));
    }

    /// "And the expiry?" shows held digits to be a card, and "that's your reference" clears them.
    fn chain_explained_by(&self, turn: &Utterance) -> Option<Verdict> {
        let names = |cue: &Cue| {
            let before = &turn.tokens[cue.tokens.start.saturating_sub(3)..cue.tokens.start];
            before.iter().any(|token| matches!(&*token.word, "that" | "thats"))
        };
        let first = turn.cues.first().filter(|_| self.chain.is_open())?;
        match first.topic {
            Topic::Secret(Secret::Expiry | Secret::Card) if self.chain.digits().len() >= 8 => {
                Some(Verdict::Card)
            }
            Topic::Secret(_) if names(first) => Some(Verdict::Card),
            Topic::Reference | Topic::Account | Topic::Amount if names(first) => {
                Some(self.chain.verdict_if_explained())
            }
            _ => None,
        }
    }

    fn end_turn(
        &mut self,
        turn: &Utterance,
        verdict: Option<Verdict>,
        known: &mut Known,
    ) -> Option<Verdict> {
        let weight = turn.weight();
        self.requests.advance(weight);
        let verdict = verdict.or_else(|| self.chain.advance(weight));
        if let Some(verdict) = verdict {
            let digits = std::mem::take(&mut self.chain).digits();
            if verdict == Verdict::Card {
                known.remember_digits(Secret::Card, &digits);
                if !turn.figures.is_empty() || !turn.cues.is_empty() {
                    self.requests.note_answer(Secret::Card, &digits);
                    self.card_turns = CARD_TURNS;
                }
            }
        }
        self.vouched.take_if(|vouched| vouched.turns == 0);
        let subjects = [
            &mut self.payment_turns,
            &mut self.card_turns,
            &mut self.bank_turns,
            &mut self.booking_turns,
        ];
        for turns in subjects.into_iter().chain(self.vouched.as_mut().map(|it| &mut it.turns)) {
            *turns = turns.saturating_sub(1);
        }
        verdict
    }

    /// What a cue means at this point of the call, if anything.
    fn topic_of(&self, turn: &Utterance, cue: &Cue) -> Option<Topic> {
        let is_card_open = self.requests.is_under_way(Secret::Card) || self.chain.is_open();
        let names_card = || {
            let near =
                cue.tokens.start.saturating_sub(3)..turn.tokens.len().min(cue.tokens.end + 5);
            turn.tokens[near].iter().any(|it| matches!(&*it.word, "card" | "tarjeta" | "karte"))
        };
        let is_of_card = || {
            self.card_turns > 0
                || is_card_open
                || self.requests.has(Secret::Card)
                || self.requests.has(Secret::Code)
                    && matches!(
                        &*turn.tokens[cue.tokens.start].word,
                        "expiry" | "expiration" | "exp"
                    )
                || names_card()
        };
        Some(match cue.topic {
            Topic::Payment | Topic::Unrelated => return None,
            Topic::LastFour if is_card_open => return None,
            Topic::Account if self.bank_turns > 0 => Topic::Secret(Secret::Bank),
            // The bare word is in most sentences of a call about one.
            Topic::Account
                if cue.tokens.len() == 1 && turn.tokens[cue.tokens.start].word.len() < 8 =>
            {
                let next = turn.tokens.get(cue.tokens.end);
                return next.filter(|next| next.kind != Kind::Word).map(|_| Topic::Account);
            }
            Topic::SomeCode if self.booking_turns > 0 && self.card_turns == 0 => Topic::Reference,
            Topic::SomeCode => Topic::Secret(Secret::Code),
            Topic::Secret(Secret::Expiry) if !is_of_card() => Topic::Amount,
            topic => topic,
        })
    }

    /// Opens and closes requests. Several made in one turn stand together.
    fn follow(&mut self, turn: &Utterance, cues: &[Cue], is_new_question: &mut bool) {
        for cue in cues {
            match self.topic_of(turn, cue) {
                Some(Topic::Secret(secret)) => {
                    let in_passing = turn.is_mere_mention(cue);
                    if std::mem::take(is_new_question) && !in_passing {
                        self.requests.supersede();
                    }
                    match secret {
                        Secret::Password
                            if turn.tokens[cue.tokens.end - 1].word.ends_with("code") =>
                        {
                            self.requests.add(Secret::Code, in_passing)
                        }
                        Secret::Password => {}
                        _ => self.requests.add(secret, in_passing),
                    }
                    self.vouched = None;
                }
                Some(Topic::Document) | None => {}
                Some(topic) => {
                    let mut before = turn.tokens[..=cue.tokens.start].iter().rev().take(5);
                    let opens_question = turn.is_question
                        && before.any(|it| it.gap == Gap::Stop && it.span.start > 0);
                    if *is_new_question || opens_question {
                        self.expect_harmless(topic, turn, cue);
                    }
                }
            }
        }
    }

    fn expect_harmless(&mut self, topic: Topic, turn: &Utterance, cue: &Cue) {
        let is_answered = turn.figures.last().is_some_and(|it| it.tokens.start >= cue.tokens.end);
        // "I'll send a confirmation" asks for nothing.
        let is_remark =
            cue.tokens.len() == 1 && !turn.is_question && turn.tokens.len() > 4 && !is_answered;
        if is_remark && (self.requests.awaits_any() || self.payment_turns == PAYMENT_TURNS) {
            return;
        }
        let turns = if topic == Topic::Amount || is_remark { 1 } else { REFERENCE_TURNS };
        self.vouched = Some(Vouched { topic, under_way: false, turns });
        if topic != Topic::Amount && !is_answered {
            self.requests.supersede();
        }
    }

    fn note_harmless(&mut self, topic: Topic, turn: &Utterance, figure: &Figure) {
        let length = figure.digits.len();
        let is_reference = matches!(topic, Topic::Reference | Topic::Account);
        let is_group = length <= 5
            || figure.group_starts.len() > 1
                && length <= 12
                && !self.requests.awaits_any()
                && !shape::is_phone_number(figure);
        let after = turn.tokens[figure.tokens.end..].iter().take(3);
        let trails_off = after.clone().count() < 3
            || after.clone().all(|it| it.is_numeric() || is_filler(&it.word));
        self.vouched = (is_reference && is_group && trails_off).then_some(Vouched {
            topic,
            under_way: true,
            turns: SHORT_TURNS,
        });
        if is_reference && length <= MAX_REFERENCE_DIGITS {
            self.last_reference.clone_from(&figure.digits);
        }
    }

    fn note_secret(&mut self, secret: Secret, figure: &Figure, known: &mut Known) {
        self.vouched = None;
        match secret {
            Secret::Card => self.card_turns = CARD_TURNS,
            Secret::Code => self.card_turns = self.card_turns.min(SHORT_TURNS),
            Secret::Bank => self.bank_turns = BANK_TURNS,
            Secret::Password => return known.remember_digits(secret, &figure.digits),
            Secret::Suspect | Secret::Withheld => return,
            _ => {}
        }
        if figure.digits.is_empty() {
            self.requests.complete(secret);
        } else {
            self.requests.note_answer(secret, &figure.digits);
        }
        if secret != Secret::Expiry {
            known.remember_digits(secret, &figure.digits);
        }
    }
}
