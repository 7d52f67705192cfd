//! A false deal and a missed fraud cost too much to rest on the classifier's word alone.

use std::ops::Range;

use super::{Part, Turn};
use crate::agenda::Purpose;
use crate::english::figures::Figure;
use crate::english::keywords::Keywords;
use crate::english::lexicon::Class;
use crate::phrases::Hit;
use crate::reading::{Act, Certainty, Speaker};
use crate::value::Kind;

impl Turn<'_> {
    /// `before` are the acts of the clause before it.
    pub(super) fn guard(&self, part: &mut Part, before: &[Act]) {
        if self.situation.speaker == Speaker::You {
            self.guard_acceptance(part);
            return self.guard_objection(part);
        }
        self.guard_grant(part);
        self.guard_failure(part, before);
        self.guard_refusal(part);
        self.guard_slot(part);
        self.guard_sale(part);
        self.guard_fraud(part);
    }

    fn guard_acceptance(&self, part: &mut Part) {
        let (text, words) = (self.text, part.words.clone());
        let is_hedged = words.clone().any(|at| matches!(text.at(at), "if" | "provided" | "unless"));
        let is_denied = words.clone().any(|at| text.at(at) == "not" && text.denies(at));
        let accept = part.acts.get(&Act::Accept);
        let rivals = [Act::Decline, Act::Condition, Act::Retract, Act::Acknowledge];
        let is_outdone = rivals.iter().any(|rival| part.acts.get(rival) > accept);
        if is_outdone || (is_hedged || is_denied) && accept != Some(&Certainty::Sure) {
            part.doubt(Act::Accept);
        }
    }

    /// "I'll stay" on a call to cancel, and "no, the warranty!" when something has been done.
    fn guard_objection(&self, part: &mut Part) {
        let (text, agenda) = (self.text, &self.situation.goal.agenda);
        if agenda.purpose == Purpose::Cancel && text.has_in(&part.words, Class::Staying) {
            part.acts = [(Act::Retract, Certainty::Sure)].into();
        }
        let names_main = agenda.main().is_some_and(|it| it.keywords.shared(&part.keywords) > 1);
        let was_told = self.situation.other_acts.last() == Some(&Act::Done);
        if was_told && names_main && text.is(0, Class::No) && !text.is(0, Class::Idiom) {
            part.acts.insert(Act::Decline, Certainty::Sure);
        }
    }

    fn guard_failure(&self, part: &mut Part, before: &[Act]) {
        let is_supposed = part.words.clone().any(|at| matches!(self.text.at(at), "if" | "why"));
        if before.contains(&Act::Done)
            && self.text.has_in(&part.words, Class::Undone)
            && !(is_supposed || part.does(&[Act::Waiver, Act::Promise]))
        {
            part.acts = [Act::Refusal, Act::Retract].map(|act| (act, Certainty::Sure)).into();
        }
    }

    fn guard_grant(&self, part: &mut Part) {
        let (text, words) = (self.text, part.words.clone());
        let mut substitutes = text.hits_in(&words).filter(|hit| hit.label == Class::Substitute);
        let is_wanted = |hit: Range<usize>| {
            let named = Keywords::of_phrase(text.at(hit.end - 1));
            self.situation.goal.agenda.main().is_some_and(|main| main.keywords.shared(&named) > 1)
        };
        if part.may(&[Act::Done, Act::Offer, Act::Accept, Act::ReadBack, Act::Promise])
            && substitutes.any(|hit| !is_wanted(hit.start..hit.end))
        {
            part.acts.insert(Act::Logged, Certainty::Likely);
        }
        if text.has_in(&words, Class::Pending) {
            part.acts.extend([Act::Logged, Act::Condition].map(|act| (act, Certainty::Likely)));
        }
        if part.does(&[Act::Logged, Act::Refusal, Act::Stonewall, Act::Vague, Act::Question]) {
            part.doubt(Act::Done);
        }
        if text.has_in(&words, Class::Disowning) && self.situation.goal.last_time.is_some() {
            part.acts.insert(Act::Retract, Certainty::Sure);
        }
        if text.has_in(&words, Class::Ungranted) {
            part.acts.retain(|act, _| !matches!(act, Act::Done | Act::Waiver | Act::Accept));
            let refusal = part.acts.entry(Act::Refusal).and_modify(|it| *it = Certainty::Sure);
            refusal.or_insert(Certainty::Possible);
        }
    }

    /// A no with nothing negative in it, that could as well be something else, is left in doubt.
    fn guard_refusal(&self, part: &mut Part) {
        let text = self.text;
        if self.tokens.is_negative(&part.words) {
            return;
        }
        let opens_on_figure = self.figures.iter().any(|figure| {
            figure.words.start <= part.words.start + 1 && text.at(figure.words.end) == "sorry"
        });
        let is_sure = part.acts.get(&Act::Refusal) == Some(&Certainty::Sure);
        if opens_on_figure
            || text.has_in(&part.words, Class::Mending)
            || text.own_name().is_some() && self.situation.other_acts.is_empty()
        {
            part.acts.remove(&Act::Refusal);
        } else if !is_sure && part.may(&[Act::Inform]) {
            part.doubt(Act::Refusal);
        }
    }

    /// "We only have Saturday" is worded like information, and is an offer to whoever wants a day.
    fn guard_slot(&self, part: &mut Part) {
        let is_slot = |figure: &Figure| {
            let (start, kind) = (figure.words.start, figure.value.kind());
            part.words.contains(&start)
                && matches!(kind, Kind::Day | Kind::Time)
                && self.situation.goal.agenda.has(&kind)
                && self.text.lead(start, 2).any(|at| self.text.is(at, Class::OnlySlot))
        };
        if self.figures.iter().any(is_slot) {
            part.acts.insert(Act::Offer, Certainty::Sure);
            part.doubt(Act::Inform);
        }
    }

    fn guard_sale(&self, part: &mut Part) {
        let text = self.text;
        if text.has_in(&part.words, Class::Haste)
            && part.does(&[Act::Offer, Act::Condition, Act::Upsell])
        {
            part.acts.insert(Act::Pressure, Certainty::Sure);
        }
        if self.situation.goal.agenda.purpose == Purpose::Cancel
            && text.has_in(&part.words, Class::Sweetener)
            && part.does(&[Act::Offer])
        {
            part.acts.insert(Act::Upsell, Certainty::Sure);
        }
        if text.has_in(&part.words, Class::StillOwed) && !self.tokens.is_negative(&part.words) {
            part.acts.insert(Act::Fee, Certainty::Sure);
        }
        if part.does(&[Act::Done]) && text.has_in(&part.words, Class::Lifted) {
            part.acts.insert(Act::Waiver, Certainty::Sure);
        }
        if !part.words.clone().any(|at| text.is_any(at, &[Class::Charge, Class::Catch])) {
            part.doubt(Act::Fee);
        }
    }

    fn guard_fraud(&self, part: &mut Part) {
        let (text, words) = (self.text, part.words.clone());
        let is_bait =
            |hit: &Hit<Class>| hit.label == Class::Bait && !text.is(hit.end - 1, Class::Harmless);
        let has_bait = text.hits_in(&words).any(is_bait);
        let is_warning =
            words.clone().any(|at| text.skip_any(at, &["never", "not ask", "not need"]).is_some());
        let asks = [Act::Risky, Act::Verify, Act::Task, Act::Request, Act::Pressure];
        let risk = match (part.acts.get(&Act::Risky).copied(), has_bait) {
            (risk, true) if is_warning => risk.min(Some(Certainty::Possible)),
            (_, false) if text.has_in(&words, Class::Menace) => Some(Certainty::Sure),
            (risk, false) => risk.min(Some(Certainty::Likely)),
            (None, true) => part.does(&asks).then_some(Certainty::Possible),
            (Some(Certainty::Possible), true) => Some(Certainty::Likely),
            (Some(_), true) => Some(Certainty::Sure),
        };
        part.acts.extend(risk.map(|risk| (Act::Risky, risk)));
    }
}

impl Part {
    fn doubt(&mut self, act: Act) {
        self.acts.entry(act).and_modify(|certainty| *certainty = Certainty::Possible);
    }
}
