//! Announcements to one participant, or to a whole conference.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::{
    Overlap, Via,
    conference::{Conference, Participant, Room},
    player::Player,
    webhook::Webhook,
};

/// An announcement that is playing, or waiting to.
pub(crate) struct Playing {
    /// The call that hears it, unless everyone does.
    listener_sid: Option<String>,
    /// Cancelled when it ends, or to end it.
    over: CancellationToken,
}

impl Conference {
    pub fn announce(self: &Arc<Self>, room: &mut Room, to: Option<Participant>, webhook: Webhook) {
        let mut details = to.as_ref().map(Participant::form).unwrap_or_default();
        details.push(("AnnounceUrl", webhook.url.to_string()));
        let listener_sid = to.as_ref().map(|participant| participant.call.sid.clone());

        room.announcements.retain(|playing| !playing.over.is_cancelled());
        let earlier: Vec<_> = (room.announcements.iter())
            .filter(|it| {
                it.listener_sid.as_ref().zip(listener_sid.as_ref()).is_none_or(|(a, b)| a == b)
            })
            .map(|playing| playing.over.clone())
            .collect();
        let quirks = self.world.quirks();
        if quirks.announcements_fail || (quirks.overlap == Overlap::Fail && !earlier.is_empty()) {
            details.push(("ReasonAnnouncementFailed", "internal-error".into()));
            return self.notify(room, "announcement", "announcement-fail", details);
        }
        if quirks.overlap == Overlap::Replace {
            earlier.iter().for_each(CancellationToken::cancel);
        }

        let over = to.as_ref().map_or(&self.ended, |participant| &participant.left).child_token();
        room.announcements.push(Playing { listener_sid, over: over.clone() });
        let conference = self.clone();
        self.world.spawn(async move {
            let play = async {
                for playing in earlier {
                    playing.cancelled().await;
                }
                conference.play(to, webhook).await;
            };
            if over.run_until_cancelled(play).await.is_some() {
                over.cancel();
                // Sent even after a failed fetch: only Twilio's own errors count as failures.
                let room = &mut conference.room.lock();
                conference.notify(room, "announcement", "announcement-end", details);
            }
        });
    }

    async fn play(&self, to: Option<Participant>, webhook: Webhook) {
        let mut form = self.form();
        let (via, listeners) = match to {
            Some(Participant { call, .. }) => {
                form.push(("CallSid", call.sid.clone()));
                (Via::ParticipantAnnouncement, vec![call])
            }
            None => {
                let room = self.room.lock();
                let everyone = room.participants.iter().map(|it| it.call.clone()).collect();
                (Via::ConferenceAnnouncement, everyone)
            }
        };
        let player =
            Player { world: &self.world, subject_sid: &self.sid, listeners: &listeners, via };
        if let Err(failure) = player.document(webhook, &form).await {
            self.world.report(&self.sid, failure);
        }
    }
}
