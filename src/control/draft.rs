//! A call's follow-up before it is sent: to whom, what, and links that send it from the user's own
//! phone or mail.

use anyhow::{Context, Result, ensure};
use ghost_copilot::sms::{MAX_CHARS, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, wording};
use crate::calls::CallLog;
use crate::store::{CallId, Store};
use crate::text::inert;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Draft {
    /// Their name if it is known, and their number, masked.
    pub to: Option<String>,
    /// Empty if the call left nothing to confirm.
    pub text: String,
    pub sms_link: String,
    pub mailto_link: String,
    /// Whether `sms` would ask Twilio to send it.
    pub can_send: bool,
    /// What became of the call's one SMS through Twilio.
    pub sms: Option<Status>,
    pub session_id: CallId,
    /// It is not the summary's draft.
    #[serde(skip)]
    reworded: bool,
}

impl Draft {
    /// `text` takes the place of the summary's draft.
    pub async fn of(store: &Store, call: &CallLog, text: Option<&str>) -> Result<Self> {
        call.await_summary().await;
        let (row, (view, _)) = (&call.row, call.corrected(store).await?);
        let summary = view.summary.context("The call is not over. Text them afterwards.")?;
        let reworded = text.is_some();
        let text = text.or(summary.follow_up_sms.as_deref()).unwrap_or_default().trim();
        let follow_up = store.follow_up(&row.id).await?;
        ensure!(text.chars().count() <= MAX_CHARS, "An SMS holds {MAX_CHARS} characters at most.");
        let contact = match &row.party {
            Some(number) => store.contact_at(number).await?,
            None => None,
        };
        let name = contact.as_ref().map(|it| it.name.clone()).or(view.opening.callee_label);
        let to = row.party.as_ref().map(|number| match name {
            Some(name) if name != number.to_string() => format!("{name} ({number})"),
            _ => number.to_string(),
        });
        let number = row.party.as_ref().map_or("", |number| number.e164());
        let email = contact.and_then(|it| it.email).unwrap_or_default();
        let (email, body) = (encoded(&email).replace("%40", "@"), encoded(text));
        let was_taken = view.connected || !row.incoming;
        Ok(Self {
            to,
            text: text.to_owned(),
            sms_link: format!("sms:{number}?body={body}"),
            mailto_link: format!("mailto:{email}?subject=Our%20call&body={body}"),
            can_send: row.far_number.is_some() && was_taken && follow_up.may_send(),
            sms: follow_up.latest().map(|attempt| attempt.status),
            session_id: row.id.clone(),
            reworded,
        })
    }

    /// Whom, and what.
    pub fn preview(&self) -> String {
        let to = self.to.as_deref().unwrap_or("(no number is known)");
        format!("To: {}\n“{}”", inert(to), inert(&self.text))
    }
}

impl Answer for Draft {
    fn words(&self) -> String {
        if self.text.is_empty() && self.sms.is_none() {
            return "That call has no draft. Give your own words with --text.".to_owned();
        }
        let mut out = vec![self.preview()];
        out.extend(
            self.sms.map(|status| format!("This call's SMS {}.", wording::sms_status(status))),
        );
        if self.can_send {
            let id = &self.session_id;
            let text = if self.reworded { " --text …" } else { "" };
            out.push(format!(
                "Nothing has been sent. `sms {id} --yes{text}` sends it through Twilio."
            ));
        }
        out.push(format!("From your phone: {}", self.sms_link));
        out.push(format!("By email: {}", self.mailto_link));
        out.join("\n")
    }
}

/// Neither kind of link reads `+` as a space.
fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}
