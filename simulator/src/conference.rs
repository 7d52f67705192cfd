//! Conferences, and the legs in them.

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    Callbacks, Plan, Sound, Via,
    announcement::Playing,
    call::Call,
    callback::Outbox,
    player::Player,
    webhook::{Form, Webhook},
    world::{Failure, World, new_sid, twilio_date},
};

/// What one `<Conference>` asks for.
#[derive(Clone)]
pub(crate) struct Entry {
    pub name: String,
    pub label: Option<String>,
    pub muted: bool,
    pub beep_on_enter: bool,
    pub beep_on_exit: bool,
    pub start_on_enter: bool,
    pub end_on_exit: bool,
    pub default_music: bool,
    pub wait: Option<Webhook>,
    pub most_participants: usize,
    pub status_callback: Option<Webhook>,
    pub events: Vec<String>,
}

pub(crate) struct Conference {
    pub world: Arc<World>,
    pub sid: String,
    /// The first participant's entry, which alone sets the name, callback and size.
    pub first: Entry,
    pub created: Timestamp,
    pub started: CancellationToken,
    pub ended: CancellationToken,
    pub room: Mutex<Room>,
    outbox: Outbox,
}

#[derive(Default)]
pub(crate) struct Room {
    pub participants: Vec<Participant>,
    pub announcements: Vec<Playing>,
    sequence: u32,
}

#[derive(Clone)]
pub(crate) struct Participant {
    pub call: Arc<Call>,
    pub entry: Entry,
    pub hold: bool,
    /// Cancelled when they leave, or are to.
    pub left: CancellationToken,
}

/// A leg's place in a conference. Dropping it leaves, whatever interrupted the `<Dial>`.
pub(crate) struct Membership {
    conference: Arc<Conference>,
    participant: Participant,
}

impl Membership {
    pub fn take(call: &Arc<Call>, mut entry: Entry) -> Result<Self, Failure> {
        let world = &call.world;
        let digits = call.person().trim_start_matches('+');
        if digits.len() >= 7 && entry.name.contains(digits) {
            world.violation("a conference's name holds a phone number");
        }
        if world.config.read().account.plan == Plan::Trial {
            entry.name = world.account_sid();
        }

        let mut conferences = world.conferences.lock();
        loop {
            let open = conferences.iter().rfind(|it| it.first.name == entry.name && !it.is_over());
            let conference = open.cloned().unwrap_or_else(|| {
                let conference = Conference::new(world, entry.clone());
                conferences.push(conference.clone());
                conference
            });
            let mut room = conference.room.lock();
            // The last participant may have left since it was found.
            if !conference.is_over() {
                let participant = conference.admit(&mut room, call, entry)?;
                return Ok(Self { conference: conference.clone(), participant });
            }
        }
    }

    /// Returns when the conference ends or the leg is removed, and fails if the `waitUrl` does.
    pub async fn stay(&self) -> Result<(), Failure> {
        let Participant { call, entry, left, .. } = &self.participant;
        let wait = async {
            if entry.default_music {
                call.hear(Via::Waiting, Sound::Music);
            } else if let Some(webhook) = entry.wait.clone() {
                Player::for_call(call, Via::Waiting).document(webhook, &call.form()).await?;
                call.update(|state| state.wait_ran_out = true);
            }
            Ok(())
        };
        let stay = async {
            self.conference.started.run_until_cancelled(wait).await.transpose()?;
            std::future::pending().await
        };
        left.run_until_cancelled(stay).await.unwrap_or(Ok(()))
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.conference.remove(&self.participant.call);
    }
}

impl Conference {
    pub fn is_over(&self) -> bool {
        self.ended.is_cancelled()
    }

    pub fn status(&self) -> &'static str {
        match (self.started.is_cancelled(), self.is_over()) {
            (_, true) => "completed",
            (true, false) => "in-progress",
            (false, false) => "init",
        }
    }

    /// Lets everyone else hear a sound from `speaker`, if the two are bridged.
    pub fn carry(&self, speaker: &Call, sound: &Sound) {
        let room = self.room.lock();
        let bridged = || room.participants.iter().filter(|it| !it.hold);
        let is_audible = bridged().any(|it| it.call.sid == speaker.sid && !it.entry.muted);
        if is_audible && self.started.is_cancelled() {
            for listener in bridged().filter(|it| it.call.sid != speaker.sid) {
                listener.call.hear(Via::Conference, sound.clone());
            }
        }
    }

    pub fn end(&self, room: &mut Room, reason: &str) {
        if self.is_over() {
            return;
        }
        self.ended.cancel();
        for participant in std::mem::take(&mut room.participants) {
            self.see_out(room, &participant, "conference_ended_via_api");
        }
        self.notify(room, "end", "conference-end", vec![("ReasonConferenceEnded", reason.into())]);
    }

    /// Sends `event` if the first participant subscribed to its `group`.
    pub fn notify(&self, room: &mut Room, group: &str, event: &str, details: Form) {
        let is_wanted = self.first.events.iter().any(|wanted| wanted == group);
        let Some(webhook) = self.first.status_callback.clone().filter(|_| is_wanted) else {
            return;
        };
        room.sequence += 1;
        let mut form = self.form();
        form.push(("SequenceNumber", room.sequence.to_string()));
        form.push(("Timestamp", twilio_date(Timestamp::now())));
        form.push(("StatusCallbackEvent", event.into()));
        form.extend(details);
        self.outbox.send(Callbacks::Conference, event, webhook, form);
    }

    pub fn form(&self) -> Form {
        vec![
            ("ConferenceSid", self.sid.clone()),
            ("FriendlyName", self.first.name.clone()),
            ("AccountSid", self.world.account_sid()),
        ]
    }

    fn new(world: &Arc<World>, first: Entry) -> Arc<Self> {
        let sid = new_sid("CF");
        Arc::new(Self {
            world: world.clone(),
            outbox: Outbox::new(world, &sid),
            sid,
            first,
            created: Timestamp::now(),
            started: CancellationToken::new(),
            ended: CancellationToken::new(),
            room: Mutex::default(),
        })
    }

    fn admit(
        self: &Arc<Self>,
        room: &mut Room,
        call: &Arc<Call>,
        entry: Entry,
    ) -> Result<Participant, Failure> {
        let present = &room.participants;
        if entry.label.is_some() && present.iter().any(|it| it.entry.label == entry.label) {
            return Err(Failure::violation(16025, "a participant's label is already in use"));
        }
        if !present.is_empty() && present.len() >= self.first.most_participants {
            return Err(Failure::violation(16010, "the conference is full"));
        }
        let first = &self.first;
        if (&entry.status_callback, &entry.events) != (&first.status_callback, &first.events) {
            self.world.violation("legs differ on a conference's callback; only the first counts");
        }

        let participant =
            Participant { call: call.clone(), entry, hold: false, left: self.ended.child_token() };
        if participant.entry.beep_on_enter {
            room.beep();
        }
        room.participants.push(participant.clone());
        self.notify(room, "join", "participant-join", participant.form());
        let present = &room.participants;
        let can_start = present.len() > 1 && present.iter().any(|it| it.entry.start_on_enter);
        if can_start && !self.started.is_cancelled() {
            self.started.cancel();
            self.notify(room, "start", "conference-start", Form::new());
        }
        for present in &room.participants {
            present.call.update(|state| {
                state.conference = Some(self.clone());
                state.is_connected = self.started.is_cancelled();
            });
        }
        Ok(participant)
    }

    fn remove(&self, call: &Call) {
        let room = &mut *self.room.lock();
        let Some(index) = room.participants.iter().position(|it| it.call.sid == call.sid) else {
            return;
        };
        let participant = room.participants.remove(index);
        let was_updated = call.state.borrow().next_program.is_some();
        let reason =
            if was_updated { "participant_updated_via_api" } else { "participant_hung_up" };
        self.see_out(room, &participant, reason);
        if participant.entry.beep_on_exit {
            room.beep();
        }
        if participant.entry.end_on_exit {
            for other in std::mem::take(&mut room.participants) {
                self.see_out(room, &other, "participant_with_end_conference_on_exit_left");
            }
            self.end(room, "participant-with-end-conference-on-exit-left");
        } else if room.participants.is_empty() {
            self.end(room, "last-participant-left");
        }
    }

    fn see_out(&self, room: &mut Room, participant: &Participant, reason: &str) {
        participant.call.update(|state| (state.conference, state.is_connected) = (None, false));
        participant.left.cancel();
        let mut form = participant.form();
        form.push(("ReasonParticipantLeft", reason.into()));
        form.push(("ParticipantCallStatus", participant.call.status().as_str().into()));
        self.notify(room, "leave", "participant-leave", form);
    }
}

impl Room {
    fn beep(&self) {
        for participant in &self.participants {
            participant.call.hear(Via::Conference, Sound::Beep);
        }
    }
}

impl Participant {
    pub fn form(&self) -> Form {
        let mut form = vec![
            ("CallSid", self.call.sid.clone()),
            ("Muted", self.entry.muted.to_string()),
            ("Hold", self.hold.to_string()),
            ("Coaching", "false".into()),
            ("EndConferenceOnExit", self.entry.end_on_exit.to_string()),
            ("StartConferenceOnEnter", self.entry.start_on_enter.to_string()),
        ];
        form.extend(self.entry.label.clone().map(|label| ("ParticipantLabel", label)));
        form
    }
}
