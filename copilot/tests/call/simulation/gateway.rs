//! The gateway's part: it carries out the call's outputs, unreliably, and may die between any two.

use std::time::Duration;

use ghost_copilot::call::{
    Audience, Call, DialResult, Event, Input, LegStatus, Output, PhoneInput, PhoneOutput, Record,
    Side, Speech,
};
use rand::Rng;

use super::world::{MESSAGE, Step, World};

const CRASH_CHANCE: f64 = 0.02;

impl World {
    pub fn drain(&mut self) {
        while let Some(call) = &mut self.call {
            let Some(output) = call.poll_output() else {
                self.complete = call.is_complete();
                if self.complete {
                    self.lose_gateway();
                }
                return;
            };
            // A call's opening events are stored together, or it never existed.
            let opened = self.stored.iter().any(|record| matches!(record.event, Event::Leg { .. }));
            if opened && self.crashes_left > 0 && self.rng.random_bool(CRASH_CHANCE) {
                self.crashes_left -= 1;
                self.lose_gateway();
                return self.after(30_000, Step::Restart);
            }
            self.carry_out(output);
        }
    }

    pub fn restart(&mut self) {
        self.recovered_live |= self.is_connected();
        self.call = Some(Call::recover(&self.stored, Self::settings(), self.now).unwrap());
    }

    fn carry_out(&mut self, output: Output) {
        match output {
            Output::Publish(record) => self.store(&record),
            Output::Phone(output) => self.telephone(output),
            Output::Synthesise(speech) => {
                let ready = Input::SpeechReady { id: speech.id(), length: Duration::from_secs(2) };
                self.after(400, Step::Tell(ready));
            }
            Output::Play(speech) => self.play(speech),
            Output::Flush if !self.unlucky() => self.after(2000, Step::Tell(Input::Flushed)),
            _ => {}
        }
    }

    fn store(&mut self, record: &Record) {
        if let Event::Switches(switches) = record.event {
            self.consent = switches.intervene;
        }
        self.stored.extend(record.for_storage(true));
    }

    fn play(&mut self, speech: Speech) {
        if speech.audience() == Audience::Everyone {
            let disclosed =
                speech.text().starts_with("This is an AI assistant speaking on behalf of");
            if !self.consent
                || !speech.text().ends_with(MESSAGE)
                || !(disclosed || self.disclosure_confirmed)
            {
                self.broken.push(format!("they were sent {speech:?}"));
            }
        }
        let confirmed = !self.unlucky();
        self.call_back(&Input::SpeechEnded { id: speech.id(), confirmed });
        self.played.push(speech);
    }

    fn telephone(&mut self, output: PhoneOutput) {
        if let PhoneOutput::Dial { side, intent } = output {
            return self.dial(side, &intent);
        }
        // The request timed out, or Twilio had a bad moment.
        if self.unlucky() {
            return;
        }
        match output {
            PhoneOutput::Search(side) if self.legs[side].status.is_over() => {}
            PhoneOutput::Search(side) | PhoneOutput::Poll { side, .. } => {
                if self.legs[side].status != LegStatus::Idle {
                    self.after(500, Step::Tell(self.report(side)));
                }
            }
            PhoneOutput::HangUp { side, .. } => {
                self.end_leg(side);
                self.after(500, Step::Tell(Input::Phone(PhoneInput::Released(side))));
            }
            PhoneOutput::DismissUser { .. } => self.end_leg(Side::You),
            PhoneOutput::DismissCaller { .. } => self.end_leg(Side::Them),
            PhoneOutput::StartStream { ticket, .. } => self.after(500, Step::OpenStream(ticket)),
            PhoneOutput::Dial { .. }
            | PhoneOutput::StopStream { .. }
            | PhoneOutput::SendDigits { .. } => {}
        }
    }

    fn dial(&mut self, side: Side, intent: &Record) {
        let answer = |result| Step::Tell(Input::Phone(PhoneInput::Dialled { side, result }));
        self.store(intent);
        self.legs[side].dialled += 1;
        if side == Side::Them && (!self.pressed_1 || self.incoming) {
            self.broken.push("they were dialled without the user pressing 1".to_owned());
        }
        let (placed, result) = match (self.unlucky(), self.rng.random_range(0..4)) {
            (false, _) => (true, DialResult::Placed { sid: side.name().to_owned() }),
            (true, 0) => (false, DialResult::Refused("No.".to_owned())),
            (true, 1) => (false, DialResult::Unknown),
            (true, _) => (true, DialResult::Unknown),
        };
        self.after(10_000, answer(result));
        if placed {
            self.set_status(side, LegStatus::Ringing);
            self.after(20_000, Step::React(side));
        }
    }

    fn end_leg(&mut self, side: Side) {
        if self.is_connected() && !self.parted {
            self.broken.push("Ghost hung up on two people who were talking".to_owned());
        }
        self.set_status(side, LegStatus::Completed);
    }
}
