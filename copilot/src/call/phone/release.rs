//! Taking the legs down. Nothing counts as ended until Twilio says so.

use std::time::Duration;

use super::{Phone, PhoneOutput};
use crate::call::context::Context;
use crate::call::{EndReason, Ending, NoticeKind, Output, Side, State};

/// Time for a parting sentence to be said.
const FAREWELL: Duration = Duration::from_secs(20);
/// A hang-up that has failed for this long is tried less often.
const URGENCY: Duration = Duration::from_secs(300);

impl Phone {
    /// The call has its ending once the legs are down, and goes on until then.
    pub fn hang_up(&mut self, cx: &mut Context) {
        self.hanging_up = true;
        self.closing.get_or_insert_with(|| EndReason::Hangup.into());
        self.drive(None, cx);
    }

    /// A leg that Twilio has yet to name is ended when it does, and is not waited for.
    pub(super) fn is_released(&self) -> bool {
        self.legs.iter().all(|leg| !leg.is_up() || leg.sid.is_none() || leg.is_dismissed)
    }

    pub(super) fn has_long_been_releasing(&self, cx: &Context) -> bool {
        self.legs.iter().filter_map(|leg| leg.releasing_since).any(|at| cx.now >= at + URGENCY)
    }

    pub(super) fn handle_not_released(&mut self, side: Side, why: &str, cx: &mut Context) {
        let leg = &mut self.legs[side];
        if leg.is_up() && !std::mem::replace(&mut leg.is_stuck, true) {
            let whose = if side == Side::You { "Your" } else { "Their" };
            let text = format!("{whose} line is still up. Ghost keeps trying to hang it up. {why}");
            cx.notify(NoticeKind::Failed, text);
        }
    }

    /// Ends a leg, with a word of explanation for someone left waiting.
    pub(super) fn release(&mut self, side: Side, ending: &Ending, cx: &mut Context) {
        let connected = self.state() == State::Live;
        let leg = &mut self.legs[side];
        let Some(sid) = leg.sid.clone().filter(|_| leg.is_up() && leg.releasing_since.is_none())
        else {
            return;
        };
        let (output, delay) = match (side, farewell(ending)) {
            (Side::You, Some(words)) if leg.joined => {
                (PhoneOutput::DismissUser { sid, words }, FAREWELL)
            }
            (Side::Them, _) if self.incoming && !connected => {
                (PhoneOutput::DismissCaller { sid }, FAREWELL)
            }
            _ => (PhoneOutput::HangUp { side, sid }, Duration::ZERO),
        };
        leg.is_dismissed = !delay.is_zero();
        leg.releasing_since = Some(cx.now + delay);
        cx.emit(Output::Phone(output));
    }
}

/// What the user is told on the line, for endings that they would not otherwise understand.
pub(super) fn farewell(ending: &Ending) -> Option<String> {
    let explained = matches!(
        ending.reason,
        EndReason::Busy | EndReason::NoAnswer | EndReason::Failed | EndReason::Interrupted
    );
    explained.then(|| ending.message.clone())
}
