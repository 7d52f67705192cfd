//! Judges one figure by its cue, its shape and the state of the dialogue.

use std::ops::Range;

use super::{Dialogue, Vouched};
use crate::redact::cue::{Cue, Topic};
use crate::redact::figure::{Context, Figure, Form, MAX_QUANTITY_DIGITS, is_filler};
use crate::redact::known::Known;
use crate::redact::mask::Secret;
use crate::redact::request::could_be;
use crate::redact::shape;
use crate::redact::token::{Gap, Kind, Token};
use crate::redact::utterance::Utterance;
use crate::redact::vocabulary::COPULAS;

pub(super) enum Judgement {
    Secret(Secret),
    Harmless(Topic),
    Unexplained,
}

impl Dialogue {
    pub(super) fn judge(
        &self,
        turn: &Utterance,
        figure: &Figure,
        previous_end: usize,
        known: &Known,
    ) -> Judgement {
        if let Form::Masked(secret) = figure.form {
            return Judgement::Secret(secret);
        } else if shape::starts_with_card(figure) {
            return Judgement::Secret(Secret::Card);
        } else if figure.context == Context::Quantity {
            return Judgement::Unexplained;
        }
        if let Some(judgement) = self.judge_by_cue(turn, figure, previous_end) {
            return judgement;
        }
        if let Some(vouched) = self.vouched.filter(|it| it.covers(figure, self.payment_turns > 0)) {
            return Judgement::Harmless(vouched.topic);
        }
        if figure.digits.len() > 3 && figure.digits == self.last_reference {
            return Judgement::Harmless(Topic::Reference);
        }
        let after_card = self.card_turns > 0
            && figure.context <= Context::Unclear
            && !self.requests.is_under_way(Secret::Card)
            && !self.requests.awaits_any();
        let secret = known.repeated_by(figure).or_else(|| match figure.form {
            Form::MonthYear if after_card && figure.context == Context::Dictated => {
                Some(Secret::Expiry)
            }
            _ if after_card && shape::ends_in_code(figure) => Some(Secret::Code),
            _ => self.requests.answered_by(figure).or_else(|| shape::suggests(figure)),
        });
        secret.map_or(Judgement::Unexplained, Judgement::Secret)
    }

    /// By a cue in the same sentence, with no other figure between.
    fn judge_by_cue(
        &self,
        turn: &Utterance,
        figure: &Figure,
        previous_end: usize,
    ) -> Option<Judgement> {
        let start = figure.tokens.start;
        let topic = |cue: &Cue| self.topic_of(turn, cue);
        let named = turn.cue_naming(figure.tokens.end).and_then(topic).map(|it| (it, &[][..]));
        let before = turn.cues_before(start).iter().rev().take(3).filter(|cue| {
            cue.tokens.end > previous_end
                && turn.is_unbroken(cue.tokens.end - 1..start + 1, Gap::Comma)
        });
        let before =
            before.filter_map(|cue| Some((topic(cue)?, &turn.tokens[cue.tokens.end..start])));
        named.into_iter().chain(before.take(1)).find_map(|(topic, between)| {
            let is_adjacent = between.iter().all(|it| is_filler(&it.word) || is_part_of_id(it));
            let is_stated = between.last().is_some_and(|token| COPULAS.has(&token.word));
            let secret = match topic {
                Topic::Secret(secret) => secret,
                Topic::Document if is_adjacent && is_document_number(figure, between) => Secret::Id,
                Topic::Document => return None,
                Topic::Amount if !is_adjacent || figure.digits.len() > MAX_QUANTITY_DIGITS => {
                    return None;
                }
                _ => return Some(Judgement::Harmless(topic)),
            };
            let is_value = is_adjacent || is_stated && figure.context < Context::Priced;
            (is_value && could_be(secret, figure)).then_some(Judgement::Secret(secret))
        })
    }
}

impl Vouched {
    fn covers(self, figure: &Figure, paying: bool) -> bool {
        match self.topic {
            // "How much?" does not vouch for the start of a card that was asked for.
            Topic::Amount => figure.digits.len() <= if paying { 3 } else { MAX_QUANTITY_DIGITS },
            Topic::LastFour => figure.digits.len() <= 4,
            _ if self.under_way => {
                figure.context == Context::Dictated && shape::suggests(figure).is_none()
            }
            _ => figure.digits.len() > 2 || figure.context == Context::Dictated,
        }
    }
}

fn is_document_number(figure: &Figure, between: &[Token]) -> bool {
    let is_lettered = figure.form == Form::Lettered || between.iter().any(Token::is_spelled);
    figure.digits.len() >= if is_lettered { 3 } else { 6 } && figure.form != Form::DateOrTime
}

fn is_part_of_id(token: &Token) -> bool {
    token.is_spelled()
        || token.kind == Kind::Lettered
        || token.is_upper_case && token.kind == Kind::Word && !matches!(&*token.word, "i" | "ok")
}

/// The figure's tokens, with the letters around it if this kind of secret has any.
pub(super) fn extent(turn: &Utterance, figure: &Figure, secret: Secret) -> Range<usize> {
    const MAX_LETTERS: usize = 8;
    let Range { start, end } = figure.tokens;
    if !matches!(secret, Secret::Id | Secret::Bank | Secret::Code) {
        return start..end;
    }
    let is_part = |at: usize| {
        let is_among_letters = turn.tokens[at].is_letter()
            && turn.tokens.get(at + 1).is_none_or(|next| {
                next.is_spelled()
                    || next.gap > Gap::Space
                    || at > 0 && turn.tokens[at - 1].is_letter()
            });
        (is_part_of_id(&turn.tokens[at]) || is_among_letters) && turn.cue_at(at).is_none()
    };
    let joins = |at: usize| turn.tokens[at].gap <= Gap::Comma;
    let before = (0..start).rev().take(MAX_LETTERS).take_while(|&at| is_part(at) && joins(at + 1));
    let after =
        (end..turn.tokens.len()).take(MAX_LETTERS).take_while(|&at| is_part(at) && joins(at));
    start - before.count()..end + after.count()
}
