//! How each item of the agenda stands.

use std::collections::BTreeMap;

use ghost_language::agenda::{Agenda, Aspect, Item};
use ghost_language::reading::{Act, Certainty, Effect, Reading};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Heard, Move};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemStatus {
    #[default]
    Open,
    Met,
    Refused,
    Broken,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Items {
    standings: BTreeMap<usize, Standing>,
    /// What the user has brought up, in order, and they have yet to answer.
    pub pending: Vec<usize>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Standing {
    pub status: ItemStatus,
    /// The turn that settled it.
    pub turn: Option<usize>,
    /// Either side may have spoken of it.
    pub is_touched: bool,
    /// They pushed what it rules out, and the user said no.
    pub was_declined: bool,
    /// It was settled in answer to the user, which a later remark does not better.
    is_answer: bool,
}

impl Items {
    pub fn standing(&self, item: usize) -> Standing {
        self.standings.get(&item).copied().unwrap_or_default()
    }

    pub(super) fn has_raised(&self, item: Option<usize>) -> bool {
        item.is_some_and(|item| self.standing(item).is_touched)
    }

    /// Whether the user is waiting to hear about an errand or a question, and not the main thing.
    pub fn is_on_the_side(&self, agenda: &Agenda) -> bool {
        let aspects = || self.pending.iter().filter_map(|&it| Some(agenda.items.get(it)?.aspect));
        aspects().any(|aspect| matches!(aspect, Aspect::Errand | Aspect::Answer))
            && aspects().all(|aspect| aspect != Aspect::Main)
    }

    fn only_unasked(&self, agenda: &Agenda) -> Option<usize> {
        let mut unasked = agenda.listed().filter(|&(place, item)| {
            item.aspect == Aspect::Answer && place > 0 && !self.standing(place).is_touched
        });
        unasked.next().filter(|_| unasked.next().is_none()).map(|(place, _)| place)
    }

    pub(super) fn hear_yours(
        &mut self,
        reading: &Reading,
        turn: usize,
        theirs: Option<&Move>,
        agenda: &Agenda,
    ) {
        let best = reading.findings.iter().map(|finding| finding.certainty).max();
        let mut raised: Vec<_> =
            reading.findings.iter().filter(|it| Some(it.certainty) == best).collect();
        raised.sort_by_key(|finding| finding.span.start);
        let is_open = |item: &usize| {
            let is_done =
                self.standing(*item).status == ItemStatus::Met && self.standing(*item).is_answer;
            !is_done || agenda.items.get(*item).is_some_and(|it| it.aspect == Aspect::Condition)
        };
        let mut raised: Vec<_> = raised.iter().map(|it| it.item).filter(is_open).collect();
        let is_afterthought =
            reading.has(Act::Question) && theirs.is_some_and(|last| last.any(&[Act::Closing]));
        // "Oh, and can the kelpie come?" is the question that is left, in whatever words.
        if let Some(item) = self.only_unasked(agenda).filter(|_| is_afterthought)
            && raised.iter().all(|&it| Some(it) == agenda.find(Aspect::Main))
        {
            self.standings.entry(item).or_default().is_touched = true;
            raised = vec![item];
        }
        let is_asking = reading.any(&[Act::Question, Act::Request])
            && !raised.iter().any(|&it| Some(it) == agenda.find(Aspect::Main));
        for finding in
            reading.findings.iter().filter(|it| is_asking || it.certainty >= Certainty::Likely)
        {
            self.standings.entry(finding.item).or_default().is_touched = true;
        }
        let is_firm = |it: &&mut Standing| {
            it.status == ItemStatus::Broken && it.turn.is_some_and(|it| it + 1 == turn)
        };
        for standing in self.standings.values_mut().filter(is_firm) {
            standing.was_declined = reading.has(Act::Decline);
        }
        // An answer to their question leaves the user's own still waiting.
        let gives_details = theirs.is_some_and(|last| last.any(&[Act::Verify]));
        if reading.any(&[Act::Question, Act::Request, Act::Accept, Act::Decline]) && !gives_details
            || !raised.is_empty()
        {
            self.pending = raised;
        }
    }

    pub(super) fn hear_theirs(&mut self, heard: &Heard, agenda: &Agenda) {
        let reading = heard.reading;
        let asks_back = [Act::Other, Act::Acknowledge, Act::Verify, Act::Question];
        let says_something = reading.acts().any(|act| !asks_back.contains(&act))
            || reading.mentions().next().is_some();
        for (place, item) in agenda.listed() {
            let is_pending = self.pending.contains(&place) && says_something;
            let is_sole = self.pending.last() == Some(&place) && item.aspect == Aspect::Answer
                || !self.pending.iter().any(|&it| Some(it) == agenda.find(Aspect::Main));
            let standing = self.standings.entry(place).or_default();
            standing.is_touched |=
                reading.finding(place).is_some_and(|it| it.certainty >= Certainty::Likely);
            let status = judge(item, place, heard, is_pending && is_sole, is_pending);
            let is_better = is_pending || !standing.is_answer || item.aspect != Aspect::Answer;
            let is_repeat = status == Some(standing.status) && (standing.is_answer || !is_pending);
            if let Some(status) = status.filter(|_| is_better && !is_repeat) {
                *standing = Standing {
                    status,
                    turn: Some(heard.turn),
                    is_touched: true,
                    is_answer: is_pending,
                    was_declined: false,
                };
            }
        }
        if says_something {
            self.pending.clear();
        }
    }
}

/// `is_reply` says that the turn answers the user about this item and not the main thing.
fn judge(
    item: &Item,
    place: usize,
    heard: &Heard,
    is_reply: bool,
    is_pending: bool,
) -> Option<ItemStatus> {
    let reading = heard.reading;
    let found = reading.finding(place).filter(|it| it.certainty >= Certainty::Likely || is_pending);
    let found = found.and_then(|finding| match finding.effect {
        Effect::Met => Some(ItemStatus::Met),
        Effect::Refused => Some(ItemStatus::Refused),
        Effect::Broken => Some(ItemStatus::Broken),
        Effect::Raised => None,
    });
    let last_is = |acts: &[Act], against: &[Act]| {
        reading.last(&[acts, against].concat()).map(|last| reading.clauses[last].any(acts))
    };
    let met_or = |other, is_met| if is_met { ItemStatus::Met } else { other };
    match item.aspect {
        Aspect::Answer if is_reply => {
            let is_evaded = reading.any(&[Act::Vague, Act::Stonewall]) && !reading.has(Act::Inform);
            Some(met_or(ItemStatus::Refused, !is_evaded))
        }
        Aspect::Errand if is_reply => {
            let grants = [Act::Done, Act::Accept, Act::Promise, Act::Waiver];
            let is_met = last_is(&grants, &[Act::Refusal, Act::Stonewall]);
            found.or(is_met.map(|is_met| met_or(ItemStatus::Refused, is_met)))
        }
        Aspect::Answer | Aspect::Errand | Aspect::Condition => found,
        Aspect::Charges => {
            last_is(&[Act::Waiver], &[Act::Fee]).map(|it| met_or(ItemStatus::Broken, it))
        }
        Aspect::Limit(limit) => {
            let sum = reading.mentions().rfind(|it| it.item == Some(place))?.value.money()?;
            Some(met_or(ItemStatus::Broken, sum.cents <= limit.cents))
        }
        // The end of the call settles these.
        Aspect::Main | Aspect::Extras | Aspect::Commitment | Aspect::Reference => None,
    }
}
