//! The agenda, the sums and the commitments, as a model gives them.

use ghost_language::advice::{Outcome, clip};
use ghost_language::agenda::ItemKind;
use ghost_language::reading::Speaker;

use super::Review;
use crate::ledger::{FigureStatus, ItemStatus};
use crate::model::answer::{self, MAX_LISTED, Quote};
use crate::{AgendaItem, Commitment, Figure};

const MAX_LABEL_CHARS: usize = 40;
const MAX_COMMITMENT_CHARS: usize = 160;
/// "When?" and its answer may follow a promise.
const TURNS_TO_DATE: usize = 4;
/// A sum may be named this many turns after the thing that it is for.
const TURNS_OF_CONTEXT: usize = 4;

impl Review<'_> {
    pub(super) fn agenda(&mut self, claims: &[answer::Standing]) -> Vec<AgendaItem> {
        let advisor = self.advisor;
        let verify = |claim: &answer::Standing| {
            let text = self.tally.check(advisor.goal.agenda.quoted(&claim.item))?.to_owned();
            let turn = claim
                .said
                .as_ref()
                .and_then(|it| self.tally.check(self.said(it).and(Some(it.turn))));
            // What never came up was avoided, and has no quote.
            let is_avoided = (claim.kind, claim.status) == (ItemKind::Avoid, ItemStatus::Met);
            let status = if turn.is_some() || is_avoided { claim.status } else { ItemStatus::Open };
            let turn = turn.filter(|_| status != ItemStatus::Open);
            let quote = turn.map(|turn| self.evidence(turn).quote);
            Some(AgendaItem { kind: claim.kind, text, status, turn, quote })
        };
        let items: Vec<_> = claims.iter().take(MAX_LISTED).filter_map(verify).collect();
        if items.is_empty() { self.embedded.agenda.clone() } else { items }
    }

    /// With any that the embedded reader holds to matter, and the model has left out.
    pub(super) fn figures(&mut self, claims: &[answer::Figure], outcome: Outcome) -> Vec<Figure> {
        let verify = |claim: &answer::Figure| {
            let said = self.said(&claim.said);
            let money = said.as_ref().and_then(|said| said.amount(claim.amount));
            self.tally.note(money.is_some() || said.is_some() && self.is_foreign);
            let (money, turn) = (money?, claim.said.turn);
            Some(Figure {
                label: clip(
                    self.wording(&claim.label, turn).unwrap_or(said?.quoted()),
                    MAX_LABEL_CHARS,
                ),
                amount: money.units(),
                currency: money.currency.map(|currency| currency.code().to_owned()),
                per: money.per,
                status: claim.status,
                doubtful: false,
                turn,
                quote: self.evidence(turn).quote,
            })
        };
        let mut figures: Vec<_> = claims.iter().take(MAX_LISTED).filter_map(verify).collect();
        let is_missed = |own: &&Figure| {
            own.status != FigureStatus::Mentioned
                && figures.iter().all(|it| it.amount != own.amount)
        };
        let missed: Vec<_> = self.embedded.figures.iter().filter(is_missed).cloned().collect();
        figures
            .extend(missed.into_iter().map(|it| Figure { status: FigureStatus::Mentioned, ..it }));
        let has_deal = matches!(outcome, Outcome::Agreed | Outcome::Partial);
        for figure in figures.iter_mut().filter(|it| it.status == FigureStatus::Agreed && !has_deal)
        {
            figure.status = FigureStatus::Offered;
        }
        figures.sort_by_key(|figure| figure.turn);
        figures
    }

    pub(super) fn commitments(&mut self, claims: &[answer::Commitment]) -> Vec<Commitment> {
        if claims.is_empty() {
            return self.embedded.commitments.clone();
        }
        let verify = |claim: &answer::Commitment| {
            let (said, turn) = (self.tally.check(self.said(&claim.said))?, claim.said.turn);
            let is_theirs = claim.who == crate::call::Side::Them;
            if is_theirs && self.advisor.turns[turn].speaker == Speaker::You {
                return None;
            }
            let due = claim.due.as_ref().and_then(|due| due.parse().ok()).and_then(|due| {
                let is_dated_in = |turn: usize| {
                    let quote = self.advisor.turns.get(turn).map(|it| it.text.clone());
                    let said = quote.and_then(|quote| self.said(&Quote { turn, quote }));
                    said.is_some_and(|said| said.due(due) == Some(due))
                };
                // "I'll send it now" names no day.
                let is_today = said.today == Some(due);
                let is_dated = (turn..=turn + TURNS_TO_DATE).any(is_dated_in);
                is_dated.then_some(due).or_else(|| said.due(due)).or(is_today.then_some(due))
            });
            let text = self.wording(&claim.text, turn).unwrap_or(said.quoted());
            let (text, quote) = (clip(text, MAX_COMMITMENT_CHARS), self.evidence(turn).quote);
            Some(Commitment { who: claim.who, text, due, doubtful: false, turn, quote })
        };
        claims.iter().take(MAX_LISTED).filter_map(verify).collect()
    }

    /// The model's own words about a turn, unless they bring in a figure or a name.
    fn wording<'w>(&self, words: &'w str, turn: usize) -> Option<&'w str> {
        let end = self.advisor.turns.len().min(turn + TURNS_TO_DATE + 1);
        let near = turn.saturating_sub(TURNS_OF_CONTEXT)..end;
        Some(words).filter(|words| self.advisor.is_grounded(words, near, ""))
    }
}
