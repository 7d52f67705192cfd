//! The ledger, worded.

use ghost_language::advice::{Outcome, clip};
use ghost_language::agenda::{Aspect, ItemKind};
use ghost_language::english::{report, show};
use ghost_language::reading::{Act, Reader, Role};
use ghost_language::value::{Kind, Value};

use super::{AgendaItem, Closing, Commitment, Figure, Summary, Terms};
use crate::Advisor;
use crate::ledger::{FigureStatus, ItemStatus, Stage, Table};

const MAX_COMMITMENT_CHARS: usize = 160;

impl Advisor {
    pub fn summary(&self, closing: Closing) -> Summary {
        let table = self.standing_terms();
        let (terms, mut evidence) = self.sourced_terms(&table);
        let outcome = self.outcome(!closing.gaps.is_empty());
        let agenda = self.agenda();
        let worded = self.worded_terms(&table, outcome);
        if matches!(outcome, Outcome::Unclear | Outcome::Partial) {
            let ledger = &self.state.ledger;
            let last = [&ledger.your_last, &ledger.their_last].map(|it| Some(it.as_ref()?.turn));
            for ((name, turn), last) in
                ["you_said", "they_said"].iter().zip(ledger.deal.turns).zip(last)
            {
                evidence.extend(turn.or(last).map(|it| (name.to_string(), self.evidence(it))));
            }
        }
        let code = self.state.ledger.reference.entry.as_ref().map(|entry| &entry.value);
        let mut sure = table.clone();
        sure.retain(|_, entry| !self.is_in_doubt(&entry.value));
        let is_sure = |code: &&str| !self.is_in_doubt(&Value::Code((*code).to_owned()));
        let reference = terms.reference.as_deref().filter(is_sure);
        let summary = Summary {
            outcome,
            agreed: self.verdict(outcome, &worded, &agenda),
            follow_up_sms: (outcome == Outcome::Agreed).then(|| {
                let (contact, worded) =
                    (terms.contact.as_deref(), self.worded_terms(&sure, outcome));
                report::follow_up(contact, closing.user_name.as_deref(), &worded, reference)
            }),
            open_questions: self.open_questions(outcome, &agenda, &table),
            action_items: self.action_items(outcome, &terms, reference, &sure),
            figures: self.figures(outcome, &table),
            commitments: self.commitments(),
            cautions: self.cautions(outcome),
            agenda,
            terms,
            evidence,
            doubtful: Vec::new(),
            gaps: closing.gaps,
            duration_s: closing.duration_s,
            end_reason: closing.end_reason,
            reader: Reader::Embedded,
        };
        self.mark_doubts(summary, table.values().map(|entry| &entry.value).chain(code))
    }

    /// A deal may have been struck in a gap, so with one only a plain refusal rules it out.
    fn outcome(&self, has_gaps: bool) -> Outcome {
        let (ledger, agenda) = (&self.state.ledger, &self.goal.agenda);
        let moves = [&ledger.your_last, &ledger.their_last];
        let is_over =
            moves.into_iter().flatten().any(|last| last.any(&[Act::Closing, Act::Decline]));
        let is_unsought = agenda.is_blank() && !agenda.sets_terms();
        let has_doubt = agenda.is_enquiry
            || is_unsought && (ledger.suspicions > 0 || ledger.deal.terms.is_empty())
            || agenda.find(Aspect::Commitment).is_some() && ledger.deal.stage != Stage::Agreed;
        let has_deal = ledger.has_deal(agenda);
        match ledger.deal.stage {
            // The user's own bank may have asked for a code, and then done as it was asked.
            _ if ledger.fraud.is_some() && ledger.deal.is_made() && !agenda.is_unsought => {
                Outcome::Unclear
            }
            _ if ledger.fraud.is_some() => Outcome::NotAgreed,
            _ if has_deal && !has_doubt => Outcome::Agreed,
            _ if has_deal || ledger.deal.is_made() => Outcome::Unclear,
            Stage::Disputed | Stage::Diverted { taken: true } if !has_doubt => Outcome::Partial,
            _ if ledger.deal.is_possible() && !agenda.is_enquiry => Outcome::Unclear,
            Stage::Refused | Stage::Withdrawn | Stage::Deferred => Outcome::NotAgreed,
            _ if has_gaps => Outcome::Unclear,
            _ if self.turns.is_empty() || agenda.is_enquiry && is_over => Outcome::NotAgreed,
            Stage::Open | Stage::Offered { .. } | Stage::Conditional | Stage::Diverted { .. }
                if is_over
                    && !is_unsought
                    && (ledger.deal.was_resisted || !ledger.theirs.is_empty()) =>
            {
                Outcome::NotAgreed
            }
            _ => Outcome::Unclear,
        }
    }

    fn verdict(&self, outcome: Outcome, terms: &str, items: &[AgendaItem]) -> String {
        let asked = || items.iter().filter(|item| item.kind == ItemKind::Ask);
        let answered = asked().filter(|item| item.status == ItemStatus::Met).count();
        match outcome {
            _ if self.turns.is_empty() => report::NOTHING_HEARD.to_owned(),
            Outcome::NotAgreed if self.state.ledger.fraud.is_some() => {
                report::SCAM_OUTCOME.to_owned()
            }
            _ if self.state.ledger.fraud.is_some() => report::DONE_OR_SCAM.to_owned(),
            _ if self.goal.agenda.is_enquiry && !self.state.ledger.deal.is_made() => {
                report::enquiry(answered, asked().count(), terms)
            }
            _ => report::outcome(outcome, terms),
        }
    }

    /// It goes into the SMS, so it holds only what they were told or said themselves.
    fn worded_terms(&self, table: &Table, outcome: Outcome) -> String {
        let (ledger, agenda) = (&self.state.ledger, &self.goal.agenda);
        let is_agreed = outcome == Outcome::Agreed;
        let conditions = agenda.listed().filter(|&(place, item)| {
            let standing = ledger.items.standing(place);
            is_agreed && item.aspect == Aspect::Condition && standing.status == ItemStatus::Met
        });
        let deed = report::deed(agenda.purpose).filter(|_| is_agreed).map(str::to_owned);
        let day = self.shown(table, |kind| *kind == Kind::Day);
        let others = self.shown(table, |kind| *kind != Kind::Day);
        let notice = ledger.notice.as_ref().filter(|_| is_agreed);
        let terms = Some(report::terms(agenda.purpose, &day, &others, notice));
        let pieces = deed.into_iter().chain(terms).chain(conditions.map(|(_, it)| it.text.clone()));
        pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(", ")
    }

    fn shown(&self, table: &Table, is_wanted: fn(&Kind) -> bool) -> String {
        let values = table.values().map(|entry| &entry.value);
        let values = values.filter(|it| is_wanted(&it.kind()) && !matches!(it, Value::Unread(_)));
        show::values(values, self.goal.agenda.style.dated())
    }

    fn open_questions(&self, outcome: Outcome, items: &[AgendaItem], table: &Table) -> Vec<String> {
        let (ledger, has_deal) =
            (&self.state.ledger, matches!(outcome, Outcome::Agreed | Outcome::Partial));
        let listed = self.goal.agenda.listed().map(|(_, item)| item.aspect).zip(items);
        let unsettled = listed.filter_map(|(aspect, item)| match (aspect, item.status) {
            (Aspect::Main | Aspect::Reference, _) => None,
            (Aspect::Answer | Aspect::Errand, ItemStatus::Open) => {
                Some(report::never_settled(&item.text))
            }
            (Aspect::Condition, ItemStatus::Open) if has_deal => {
                Some(report::never_settled(&item.text))
            }
            (_, ItemStatus::Broken | ItemStatus::Refused) if has_deal => {
                Some(report::not_met(&item.text))
            }
            _ => None,
        });
        let doubt = match outcome {
            Outcome::Partial => Some(report::TERMS_MOVED),
            Outcome::Unclear if !table.is_empty() => Some(report::IS_IT_A_DEAL),
            _ if ledger.deal.stage == Stage::Deferred && self.goal.agenda.seeks_deal() => {
                Some(report::ONLY_LOGGED)
            }
            _ => None,
        };
        let later = ledger.sums.0.iter().rfind(|sum| sum.role == Role::Later && has_deal);
        let later = later.map(|sum| report::price_rises(&show::money(sum.money)));
        unsettled.chain(doubt.map(str::to_owned)).chain(later).collect()
    }

    /// `reference` and `table` hold nothing that is in doubt.
    fn action_items(
        &self,
        outcome: Outcome,
        terms: &Terms,
        reference: Option<&str>,
        table: &Table,
    ) -> Vec<String> {
        let (ledger, agenda) = (&self.state.ledger, &self.goal.agenda);
        let is_agreed = outcome == Outcome::Agreed;
        let when = self.shown(table, |kind| matches!(kind, Kind::Day | Kind::Time));
        let lacks_reference = agenda.find(Aspect::Reference).is_some() && terms.reference.is_none();
        let has_failed = outcome == Outcome::NotAgreed
            && agenda.seeks_deal()
            && ledger.fraud.is_none()
            && ledger.deal.stage != Stage::Deferred;
        let items = [
            (is_agreed && terms.date.is_some() && table.contains_key(&Kind::Day))
                .then(|| report::add_to_calendar(&when)),
            reference.map(report::keep_reference),
            lacks_reference.then(|| report::ASK_FOR_REFERENCE.to_owned()),
            has_failed.then(|| report::KEEP_LOOKING.to_owned()),
        ];
        items.into_iter().flatten().collect()
    }

    fn figures(&self, outcome: Outcome, table: &Table) -> Vec<Figure> {
        let price = table.get(&Kind::Amount).and_then(|entry| entry.value.money());
        let has_deal = matches!(outcome, Outcome::Agreed | Outcome::Partial);
        let figures = self.state.ledger.sums.0.iter().map(|sum| {
            let is_price = price.is_some_and(|it| it.cents == sum.money.cents)
                && sum.status != FigureStatus::Mentioned;
            let status = match sum.status {
                _ if is_price && outcome == Outcome::Agreed => FigureStatus::Agreed,
                FigureStatus::Agreed if !has_deal => FigureStatus::Offered,
                status => status,
            };
            let is_waived = sum.role == Role::Waived;
            Figure {
                label: if is_waived { report::waived(&sum.label) } else { sum.label.clone() },
                amount: sum.money.units(),
                currency: sum.money.currency.map(|currency| currency.code().to_owned()),
                per: sum.money.per,
                status,
                doubtful: false,
                turn: self.index_at(sum.turn),
                quote: self.quote(sum.turn),
            }
        });
        figures.collect()
    }

    /// A fraud's instructions are nothing to be reminded of.
    fn commitments(&self) -> Vec<Commitment> {
        let ledger = &self.state.ledger;
        let honest = ledger.commitments.0.iter().filter(|_| ledger.fraud.is_none());
        let commitments = honest.map(|commitment| {
            let sentence = self.sentence(commitment.turn);
            let words = sentence.get(commitment.span.clone()).unwrap_or(&sentence);
            Commitment {
                who: commitment.who,
                text: clip(report::without_lead_in(words), MAX_COMMITMENT_CHARS),
                due: commitment.due,
                doubtful: false,
                turn: self.index_at(commitment.turn),
                quote: self.quote(commitment.turn),
            }
        });
        commitments.collect()
    }

    fn cautions(&self, outcome: Outcome) -> Vec<String> {
        let ledger = &self.state.ledger;
        if ledger.fraud.is_some() {
            return vec![report::SCAM_CAUTION.to_owned()];
        }
        let at = |place| self.turns[self.index_at(place)].t;
        let is_barred =
            self.goal.agenda.find(Aspect::Charges).is_some() && outcome == Outcome::Agreed;
        let fees = ledger.sums.0.iter().filter(|sum| is_barred && sum.role == Role::Extra);
        let unread = ledger.unread.into_iter().chain(ledger.reference.missed_in());
        (fees.map(|sum| report::fee_stands(&show::money(sum.money))))
            .chain(ledger.vague.map(|place| report::vague_promise(at(place))))
            .chain(unread.map(|place| report::unread_figure(at(place))))
            .collect()
    }
}
