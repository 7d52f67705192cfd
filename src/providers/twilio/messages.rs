//! The follow-up SMS, as Twilio sees it.

use ghost_copilot::sms::{Attempt, Clearance, Status};
use ghost_policy::Number;
use ghost_webhooks::{MessageSid, MessageStatus};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::rest::{created_since, number};
use super::{Rest, RestError, Twilio};
use crate::store::CallId;

/// What a reply, a callback or a search says of a message.
pub struct MessageNews {
    pub sid: String,
    pub status: Status,
    pub error_code: Option<u32>,
}

#[derive(Deserialize)]
struct MessageResource {
    sid: MessageSid,
    #[serde(default)]
    status: Option<String>,
    #[serde(default)]
    body: Option<String>,
    #[serde(default)]
    date_created: Option<String>,
    #[serde(default)]
    error_code: Value,
}

#[derive(Deserialize)]
struct Messages {
    messages: Vec<MessageResource>,
}

/// Who a message is between.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub from: &'a Number,
    pub to: &'a Number,
}

impl Twilio {
    pub fn message_callback(&self, id: &CallId, attempt: u8) -> String {
        self.urls.call(id, &format!("sms/{attempt}"))
    }
}

impl Rest {
    /// Uses up the clearance, whatever comes of it. Without a callback, delivery must be asked about.
    pub async fn send_message(
        &self,
        _: Clearance,
        route: Route<'_>,
        body: &str,
        callback: Option<&str>,
    ) -> Result<MessageNews, RestError> {
        let mut form = vec![("To", route.to.e164()), ("From", route.from.e164()), ("Body", body)];
        form.extend(callback.map(|url| ("StatusCallback", url)));
        self.post("Messages.json", &form).await.map(MessageResource::news)
    }

    pub async fn find_message(
        &self,
        attempt: &Attempt,
        route: Route<'_>,
    ) -> Result<Option<MessageNews>, RestError> {
        if let Some(sid) = &attempt.sid {
            let message = self.get(&format!("Messages/{sid}.json"), &[]).await?;
            return Ok(Some(MessageResource::news(message)));
        }
        let query = [("To", route.to.e164()), ("From", route.from.e164())];
        let Messages { messages } = self.get("Messages.json", &query).await?;
        let is_ours = |message: &MessageResource| {
            message.body.as_deref().map(digest).as_ref() == Some(&attempt.digest)
                && created_since(message.date_created.as_deref(), attempt.at)
        };
        Ok(messages.into_iter().find(is_ours).map(MessageResource::news))
    }
}

/// Lets a message be recognised later without its text being kept.
pub fn digest(body: &str) -> String {
    hex::encode(Sha256::digest(body))
}

impl MessageNews {
    pub fn new(sid: &MessageSid, status: MessageStatus, error_code: Option<u32>) -> Self {
        let status = match status {
            MessageStatus::Sent => Status::Sent,
            MessageStatus::Delivered | MessageStatus::Read => Status::Delivered,
            MessageStatus::Undelivered => Status::Undelivered,
            MessageStatus::Failed | MessageStatus::Canceled => Status::Failed,
            _ => Status::Queued,
        };
        Self { sid: sid.to_string(), status, error_code }
    }
}

impl MessageResource {
    fn news(self) -> MessageNews {
        let error_code = number(&self.error_code).and_then(|code| code.try_into().ok());
        MessageNews::new(&self.sid, self.status.unwrap_or_default().into(), error_code)
    }
}
