//! The gateway's part: it carries out the call's outputs, unreliably, and may die between any two.

use std::time::Duration;

use ghost_copilot::call::{
    Audience, Call, DialResult, EndReason, Event, Input, LegStatus, Output, PhoneInput,
    PhoneOutput, Record, Side, Speech, View,
};
use rand::Rng;

use super::world::{CARD, MESSAGE, PASSWORD, Step, World};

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
                return self.crash();
            }
            self.carry_out(output);
        }
    }

    pub fn crash(&mut self) {
        self.first_crash.get_or_insert(self.clock());
        if self.unstored.as_mut().is_some_and(|unstored| !std::mem::take(unstored).is_empty()) {
            self.happened.insert("records lost to a full disk");
        }
        self.lose_gateway();
        self.after(30_000, Step::Restart);
    }

    pub fn restart(&mut self) {
        if self.is_connected() {
            self.happened.insert("recovered while live");
        }
        let mut wall_clock = self.clock();
        if self.unlucky() && self.unlucky() {
            self.happened.insert("clock stepped");
            let step = Duration::from_secs(self.rng.random_range(0..1200));
            wall_clock = (wall_clock + step).saturating_sub(Duration::from_secs(600));
        }
        let logged = Duration::from_secs_f64(self.stored.last().unwrap().at);
        self.taken_up = (self.now, wall_clock.max(logged));
        self.consent = View::of(&self.stored).unwrap().switches.intervene;
        self.call = Some(Call::recover(&self.stored, Self::settings(), self.clock()).unwrap());
        self.after(2000, Step::Checkpoint);
    }

    fn carry_out(&mut self, output: Output) {
        let words = format!("{output:?}");
        if words.contains(CARD) || words.contains(PASSWORD) {
            self.broken.push(format!("a secret got out: {words}"));
        }
        match output {
            Output::Publish(record) => self.store(&record),
            Output::Phone(output) => self.telephone(output),
            Output::Synthesise(speech) => {
                let ready = Input::SpeechReady { id: speech.id(), length: Duration::from_secs(2) };
                self.after(400, Step::Tell(ready));
            }
            Output::Play(speech) => self.play(speech),
            Output::Flush if !self.unlucky() => self.after(2000, Step::Flush),
            _ => {}
        }
    }

    fn store(&mut self, record: &Record) {
        if let Event::Switches(switches) = record.event {
            self.consent = switches.intervene;
        }
        if matches!(&record.event, Event::Ended(ending) if ending.reason == EndReason::Hangup)
            && self.is_connected()
        {
            self.broken.push("a call that goes on was shown as ended".to_owned());
        }
        self.unstored.as_mut().unwrap_or(&mut self.stored).extend(record.for_storage(true));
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
        self.audible.extend(confirmed.then(|| speech.clone()));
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
            PhoneOutput::HangUp { side, .. } if self.now < self.refuses_hang_ups_until => {
                self.happened.insert("hang-up refused");
                let refusal = PhoneInput::NotReleased { side, why: "No.".to_owned() };
                self.after(500, Step::Tell(Input::Phone(refusal)));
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
        if self.unstored.is_some() {
            return self.after(0, answer(DialResult::Refused("The disk is full.".to_owned())));
        }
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
