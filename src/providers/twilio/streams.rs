//! Forks of a leg's voice, started and stopped while the leg is up.

use ghost_copilot::call::Ticket;

use super::urls::{TOKEN_PARAMETER, stream_name};
use super::{RestError, Twilio};
use crate::store::CallId;

impl Twilio {
    pub async fn start_stream(
        &self,
        id: &CallId,
        leg: &str,
        ticket: Ticket,
    ) -> Result<(), RestError> {
        let form = [
            ("Url", &*self.urls.media(id)),
            ("Name", &stream_name(ticket)),
            ("Track", "inbound_track"),
            ("StatusCallback", &self.urls.leg(id, ticket.side, "stream")),
            ("Parameter1.Name", TOKEN_PARAMETER),
            ("Parameter1.Value", &self.urls.stream_token(id, ticket)),
        ];
        self.rest.update(&format!("Calls/{leg}/Streams.json"), &form).await
    }

    pub async fn stop_stream(&self, leg: &str, ticket: Ticket) -> Result<(), RestError> {
        let path = format!("Calls/{leg}/Streams/{}.json", stream_name(ticket));
        self.rest.update(&path, &[("Status", "stopped")]).await
    }
}
