//! Who or what is on the other end: a person, a menu, a hold or voicemail.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::{Attention, Event, NoticeKind, Side};
use crate::Speaker;
use crate::line::{Sign, classify};

/// Speech this soon after hold music is likely an advertisement within it.
const MUSIC_SHADOW: Duration = Duration::from_secs(8);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    #[default]
    Person,
    Menu,
    Hold,
    Voicemail,
}

/// What a turn says about the line.
pub(super) struct Reading {
    /// Who most likely spoke it.
    pub party: Party,
    pub new_person: bool,
}

#[derive(Default)]
pub(super) struct Line {
    party: Party,
    music: bool,
    music_stopped_at: Option<Duration>,
    transferring: bool,
    /// Their last turn could have been a person or a recording.
    unsure: bool,
    told_of_machine: bool,
}

impl Line {
    pub fn party(&self) -> Party {
        self.party
    }

    pub fn attention(&self, side: Side) -> Attention {
        match (self.party, side) {
            (Party::Hold, Side::You) if self.music => Attention::Off,
            (Party::Hold, Side::Them) => Attention::Light,
            _ => Attention::Full,
        }
    }

    pub fn restore(&mut self, event: &Event) {
        if let Event::Line { party } = event {
            self.party = *party;
        }
    }

    pub fn handle_music(&mut self, playing: bool, cx: &mut Context) {
        self.music = playing;
        self.music_stopped_at = (!playing).then_some(cx.now);
        if playing {
            self.unsure = false;
            self.change_to(Party::Hold, cx);
        }
    }

    pub fn handle_machine(&mut self, cx: &mut Context) {
        if !cx.is_closed() && !std::mem::replace(&mut self.told_of_machine, true) {
            cx.notify(NoticeKind::Machine, "Twilio thinks that a machine answered.");
        }
    }

    pub fn hear(&mut self, speaker: Speaker, text: &str, cx: &mut Context) -> Reading {
        let was_unsure = std::mem::take(&mut self.unsure);
        if speaker == Speaker::You {
            // People don't answer recordings, menus apart.
            let answered = was_unsure && self.party != Party::Menu;
            let new_person = answered && self.change_to(Party::Person, cx);
            return Reading { party: Party::Person, new_person };
        }
        let sign = classify(text);
        let party = match sign {
            Some(Sign::Menu) => Party::Menu,
            Some(Sign::Hold) => Party::Hold,
            Some(Sign::Voicemail) => Party::Voicemail,
            Some(Sign::Greeting | Sign::Conversation) => Party::Person,
            Some(Sign::Transfer | Sign::PuttingOnHold) => {
                self.transferring |= sign == Some(Sign::Transfer);
                return Reading { party: self.party, new_person: false };
            }
            None => {
                self.unsure = true;
                let party = if self.near_music(cx.now) { self.party } else { Party::Person };
                return Reading { party, new_person: false };
            }
        };
        let changed = self.change_to(party, cx);
        let introduced = self.transferring && sign == Some(Sign::Greeting);
        let new_person = party == Party::Person && (changed || introduced);
        self.transferring &= !new_person;
        Reading { party, new_person }
    }

    fn near_music(&self, now: Duration) -> bool {
        self.music || self.music_stopped_at.is_some_and(|at| now - at < MUSIC_SHADOW)
    }

    fn change_to(&mut self, party: Party, cx: &mut Context) -> bool {
        let changed = std::mem::replace(&mut self.party, party) != party;
        if changed && !cx.is_closed() {
            cx.publish(Event::Line { party });
        }
        changed
    }
}
