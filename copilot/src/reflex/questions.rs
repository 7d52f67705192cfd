//! Questions that the goal or the user's facts can answer.

use ghost_language::agenda::Purpose;
use ghost_language::reading::Topic;
use ghost_language::value::{Kind, Value, Wish};

use super::{Point, Scene};
use crate::ledger::Heard;

impl Scene<'_> {
    pub(super) fn asked(&self, heard: &Heard) -> Option<Point> {
        let (mut wishes, mut endings, mut facts) = (Vec::new(), Vec::new(), Vec::new());
        let is_supplied = |kind: &Kind| {
            let supplies = |value: &Value| value.kind() == *kind && value.is_precise();
            heard.offers.iter().any(supplies)
        };
        let as_wish = |sum| Wish::exactly(Value::Amount(sum));
        for topic in &heard.reading.asks {
            match topic {
                Topic::Fact(place) => facts.extend(self.facts.get(*place).cloned()),
                Topic::Ending => endings.clone_from(&self.agenda.endings),
                Topic::Term(kind) if self.agenda.has(kind) && !is_supplied(kind) => {
                    // Asked for a day once more, the user most likely needs the trip's other end.
                    if *kind == Kind::Day && self.ledger.yours.contains_key(kind) {
                        endings.clone_from(&self.agenda.endings);
                    }
                    wishes.extend(self.wanted(kind));
                }
                Topic::Term(Kind::Amount) if self.agenda.purpose == Purpose::Refund => {
                    wishes.extend(self.agenda.price.current.map(as_wish));
                }
                Topic::Rival => {
                    wishes.extend(self.agenda.price.rival.as_ref().map(|it| as_wish(it.price)));
                }
                Topic::Term(_) | Topic::Limit | Topic::History => {}
            }
        }
        wishes.retain(|wish| !self.ledger.is_refused(&wish.value));
        (wishes.len() + endings.len() + facts.len() > 0).then_some(Point::Asked {
            wishes,
            endings,
            facts,
        })
    }
}
