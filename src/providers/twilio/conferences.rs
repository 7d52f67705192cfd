//! Conferences: finding one, speaking into it, and who ends it by leaving.

use ghost_webhooks::ConferenceSid;
use serde::Deserialize;

use super::{Rest, RestError};

#[derive(Deserialize)]
struct ConferenceList {
    conferences: Vec<ConferenceResource>,
}

#[derive(Deserialize)]
struct ConferenceResource {
    sid: ConferenceSid,
}

#[derive(Deserialize)]
struct ParticipantList {
    participants: Vec<ParticipantResource>,
}

#[derive(Deserialize)]
struct ParticipantResource {
    call_sid: Option<String>,
    end_conference_on_exit: Option<bool>,
}

impl Rest {
    pub async fn conference_in_progress(
        &self,
        name: &str,
    ) -> Result<Option<ConferenceSid>, RestError> {
        let query = [("FriendlyName", name), ("Status", "in-progress")];
        let ConferenceList { conferences } = self.get("Conferences.json", &query).await?;
        Ok(conferences.into_iter().next().map(|conference| conference.sid))
    }

    /// Plays what is at `url` to one leg, and nobody else hears it.
    pub async fn announce_to(
        &self,
        conference: &str,
        leg: &str,
        url: &str,
    ) -> Result<(), RestError> {
        self.announce(&participant(conference, leg), url).await
    }

    pub async fn announce_to_all(&self, conference: &str, url: &str) -> Result<(), RestError> {
        self.announce(&format!("Conferences/{conference}.json"), url).await
    }

    /// The legs that would end the conference by leaving it.
    pub async fn bound_legs(&self, conference: &str) -> Result<Vec<String>, RestError> {
        let path = format!("Conferences/{conference}/Participants.json");
        let ParticipantList { participants } = self.get(&path, &[]).await?;
        let bound = participants.into_iter().filter(|it| it.end_conference_on_exit == Some(true));
        Ok(bound.filter_map(|participant| participant.call_sid).collect())
    }

    /// Lets a leg leave without ending the conference. It is no error if it has left already.
    pub async fn unbind(&self, conference: &str, leg: &str) -> Result<(), RestError> {
        match self.post(&participant(conference, leg), &[("EndConferenceOnExit", "false")]).await {
            Ok(ParticipantResource { end_conference_on_exit: Some(true), .. }) => {
                Err(RestError::Unknown)
            }
            Err(error) if !error.is_gone() => Err(error),
            _ => Ok(()),
        }
    }

    async fn announce(&self, path: &str, url: &str) -> Result<(), RestError> {
        self.update(path, &[("AnnounceUrl", url), ("AnnounceMethod", "GET")]).await
    }
}

fn participant(conference: &str, leg: &str) -> String {
    format!("Conferences/{conference}/Participants/{leg}.json")
}
