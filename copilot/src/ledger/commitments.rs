//! What each side is to do after the call.

use ghost_language::reading::{Act, Clause, Reading, Role, Span, Speaker};
use ghost_language::value::Value;
use jiff::civil::Date;

use crate::call::Side;

/// Past this, the oldest make room.
const MAX_COMMITMENTS: usize = 24;

#[derive(Debug, Clone, Default)]
pub(crate) struct Commitments(pub Vec<Commitment>);

#[derive(Debug, Clone)]
pub(crate) struct Commitment {
    pub who: Side,
    pub due: Option<Date>,
    pub turn: usize,
    pub span: Span,
}

impl Commitments {
    pub(super) fn hear(&mut self, reading: &Reading, turn: usize, today: Option<Date>) {
        let is_yours = reading.speaker == Speaker::You;
        for (place, clause) in reading.clauses.iter().enumerate() {
            let is_firm = clause.acts.get(&Act::Promise) > clause.acts.get(&Act::Vague);
            let is_dated = clause.mentions.iter().any(|mention| mention.role == Role::Due);
            let who = match () {
                () if clause.any(&[Act::Risky, Act::Upsell, Act::Pressure, Act::Question]) => {
                    continue;
                }
                () if is_yours && clause.is(Act::Promise) => Side::You,
                () if is_yours => continue,
                () if clause.is(Act::Task)
                    && clause.acts.get(&Act::Task) >= clause.acts.get(&Act::Promise) =>
                {
                    Side::You
                }
                () if is_firm && (clause.is(Act::Promise) || is_dated) => Side::Them,
                () if is_dated && clause.acts.contains_key(&Act::Task) => Side::You,
                () if is_dated && clause.any(&[Act::Done, Act::Logged, Act::Waiver]) => Side::Them,
                () => continue,
            };
            let after =
                reading.clauses.get(place + 1).filter(|next| !next.any(&[Act::Promise, Act::Task]));
            let due = due(clause, true, today).or_else(|| due(after?, false, today));
            match self.0.last_mut() {
                Some(last)
                    if (last.turn, last.who) == (turn, who)
                        && (due.is_none() || last.due.is_none()) =>
                {
                    (last.span.end, last.due) = (clause.span.end, last.due.or(due));
                }
                // "I'll do that tonight" takes up the task just given.
                Some(last) if is_yours && last.who == who && last.turn + 1 == turn => {
                    last.due = last.due.or(due);
                }
                _ => self.0.push(Commitment { who, due, turn, span: clause.span.clone() }),
            }
        }
        self.0.drain(..self.0.len().saturating_sub(MAX_COMMITMENTS));
    }
}

/// In the clause of the promise itself, any day to come will do.
fn due(clause: &Clause, is_own: bool, today: Option<Date>) -> Option<Date> {
    let date = |value: &Value| value.due(today?);
    let with = |roles: &[Role]| {
        clause.mentions.iter().filter(|it| roles.contains(&it.role)).find_map(|it| date(&it.value))
    };
    with(&[Role::Due]).or_else(|| with(&[Role::Term, Role::Aside, Role::Side]).filter(|_| is_own))
}
