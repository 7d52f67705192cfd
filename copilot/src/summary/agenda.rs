//! The agenda, ticked off.

use ghost_language::advice::{Want, WantStatus};
use ghost_language::agenda::{Aspect, Item, ItemKind};
use ghost_language::english::report;
use ghost_language::value::{Kind, any_allows};

use super::AgendaItem;
use crate::Advisor;
use crate::ledger::{ItemStatus, Stage};

impl Advisor {
    /// What the goal asks for, and how each stands: the main thing, its limits, then the rest.
    pub fn checklist(&self) -> Vec<Want> {
        let want = |(place, item): (usize, &Item)| Want {
            label: item.text.clone(),
            kind: item.kind,
            status: match self.standing(place, item, false).0 {
                ItemStatus::Open => WantStatus::Open,
                ItemStatus::Met => WantStatus::Met,
                ItemStatus::Refused | ItemStatus::Broken => WantStatus::Conflict,
            },
        };
        let items = self.goal.agenda.listed();
        let main = items.clone().filter(|(_, item)| item.aspect == Aspect::Main).map(want);
        let others = items.filter(|(_, item)| item.aspect != Aspect::Main).map(want);
        main.chain(self.limits()).chain(others).collect()
    }

    pub(super) fn agenda(&self) -> Vec<AgendaItem> {
        let listed = self.goal.agenda.listed().map(|(place, item)| {
            let (status, turn) = self.standing(place, item, true);
            AgendaItem {
                kind: item.kind,
                text: item.text.clone(),
                status,
                turn: turn.map(|place| self.index_at(place)),
                quote: turn.map(|place| self.quote(place)),
            }
        });
        listed.collect()
    }

    /// An item's status, and the place of the turn that settled it.
    fn standing(&self, place: usize, item: &Item, is_over: bool) -> (ItemStatus, Option<usize>) {
        let (ledger, agenda) = (&self.state.ledger, &self.goal.agenda);
        let (standing, deal) = (ledger.items.standing(place), &ledger.deal);
        let has_deal = ledger.has_deal(agenda);
        let met_at =
            |turn: Option<usize>| (turn.map_or(ItemStatus::Open, |_| ItemStatus::Met), turn);
        match item.aspect {
            Aspect::Main if agenda.is_enquiry => {
                met_at(ledger.theirs.get(&Kind::Amount).map(|it| it.turn))
            }
            Aspect::Main if has_deal && ledger.fraud.is_none() => met_at(deal.turns[1]),
            Aspect::Main if deal.stage == Stage::Refused => (ItemStatus::Refused, deal.turns[1]),
            Aspect::Reference if ledger.reference.missed_in().is_some() => met_at(None),
            Aspect::Reference => met_at(ledger.reference.entry.as_ref().map(|entry| entry.turn)),
            Aspect::Commitment
                if is_over && matches!(deal.stage, Stage::Agreed) && agenda.is_enquiry =>
            {
                (ItemStatus::Broken, deal.turns[1])
            }
            // What the user turned down was avoided, however hard they pushed it.
            _ if item.kind == ItemKind::Avoid
                && standing.status == ItemStatus::Broken
                && standing.was_declined
                && item.aspect == Aspect::Condition =>
            {
                (ItemStatus::Met, standing.turn)
            }
            Aspect::Extras | Aspect::Commitment | Aspect::Charges | Aspect::Condition
                if is_over
                    && item.kind == ItemKind::Avoid
                    && standing.status == ItemStatus::Open
                    && has_deal =>
            {
                (ItemStatus::Met, None)
            }
            _ => (standing.status, standing.turn),
        }
    }

    /// The days, times, counts and price that the main thing must keep to.
    fn limits(&self) -> Vec<Want> {
        let (agenda, ledger) = (&self.goal.agenda, &self.state.ledger);
        let want = |label: String, verdict: Option<bool>| Want {
            label,
            kind: ItemKind::Get,
            status: match verdict {
                None => WantStatus::Open,
                Some(true) => WantStatus::Met,
                Some(false) => WantStatus::Conflict,
            },
        };
        let wishes = agenda.wished().into_iter().map(|(ref kind, label)| {
            let wishes: Vec<_> = agenda.wishes_of(kind).cloned().collect();
            let offered =
                ledger.theirs.get(kind).and_then(|offer| any_allows(&wishes, &offer.value));
            let is_refused = wishes.iter().all(|wish| ledger.is_refused(&wish.value));
            want(label, if is_refused { Some(false) } else { offered })
        });
        let is_affordable =
            ledger.their_price().and_then(|it| agenda.is_past_limit(it)).map(|past| !past);
        wishes.chain(report::price_want(&agenda.price).map(|it| want(it, is_affordable))).collect()
    }
}
