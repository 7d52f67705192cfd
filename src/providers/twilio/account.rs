//! What `setup` and `doctor` ask about an account.

use ghost_policy::{Number, Region};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Rest, RestError};
use crate::net;

const INCOMING_PATH: &str = "twilio/incoming";
/// Where a newly bought number points.
const DEMO_HOST: &str = "demo.twilio.com";
const PAGE: (&str, &str) = ("PageSize", "100");

#[derive(Deserialize)]
pub struct Account {
    #[serde(rename = "type")]
    plan: Option<String>,
    status: Option<String>,
}

#[derive(Clone, Deserialize)]
pub struct OwnedNumber {
    sid: String,
    pub phone_number: String,
    #[serde(default)]
    capabilities: Value,
    voice_url: Option<String>,
    voice_method: Option<String>,
    voice_application_sid: Option<String>,
    trunk_sid: Option<String>,
}

/// Where calls to a number go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inbound {
    Here,
    Nowhere,
    /// To Ghost, but at another address or by another method.
    Stale,
    Elsewhere,
    /// To a TwiML app or a SIP trunk, which wins over any address.
    Diverted,
}

/// How far something has come that Twilio or the carriers must approve, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Review {
    NotSubmitted,
    Rejected,
    Pending,
    Approved,
}

impl Rest {
    pub async fn account(&self) -> Result<Account, RestError> {
        self.get_account().await
    }

    /// The amount and its currency.
    pub async fn balance(&self) -> Result<(f64, String), RestError> {
        let reply: Value = self.get("Balance.json", &[]).await?;
        let amount = reply["balance"].as_f64().or_else(|| reply["balance"].as_str()?.parse().ok());
        let currency = crate::text::inert(reply["currency"].as_str().unwrap_or_default());
        Ok((amount.ok_or(RestError::Unknown)?, currency))
    }

    /// The first page of the account's numbers.
    pub async fn numbers(&self) -> Result<Vec<OwnedNumber>, RestError> {
        self.list_numbers(PAGE).await
    }

    pub async fn number(&self, number: &Number) -> Result<Option<OwnedNumber>, RestError> {
        // The filter matches any part of a number.
        let similar = self.list_numbers(("PhoneNumber", number.e164())).await?;
        Ok(similar.into_iter().find(|owned| owned.phone_number == number.e164()))
    }

    pub async fn may_call_from(&self, number: &Number) -> Result<bool, RestError> {
        let query = [("PhoneNumber", number.e164())];
        let reply: Value = self.get("OutgoingCallerIds.json", &query).await?;
        let is_verified = lists(&reply["outgoing_caller_ids"], "phone_number", number.e164());
        Ok(is_verified || self.number(number).await?.is_some())
    }

    pub async fn may_dial(&self, region: Region) -> Result<bool, RestError> {
        let path = format!("v1/DialingPermissions/Countries/{region}");
        let reply: Value = self.get_from("voice", &path, &[]).await?;
        reply["low_risk_numbers_enabled"].as_bool().ok_or(RestError::Unknown)
    }

    pub async fn customer_profile(&self) -> Result<Review, RestError> {
        let reply: Value = self.get_from("trusthub", "v1/CustomerProfiles", &[PAGE]).await?;
        Review::best(&reply["results"], "status")
    }

    /// The A2P 10DLC campaign of the messaging service that has this number, or its verification
    /// if it is toll-free.
    pub async fn sms_registration(&self, number: &OwnedNumber) -> Result<Review, RestError> {
        let list = async |path: String| self.get_from::<Value>("messaging", &path, &[PAGE]).await;
        if number.is_toll_free() {
            let query = [("TollfreePhoneNumberSid", number.sid.as_str())];
            let reply: Value =
                self.get_from("messaging", "v1/Tollfree/Verifications", &query).await?;
            return Review::best(&reply["verifications"], "status");
        }
        let services = list("v1/Services".to_owned()).await?;
        let services = services["services"].as_array().ok_or(RestError::Unknown)?;
        for sid in services.iter().filter_map(|service| service["sid"].as_str()) {
            // A service whose senders cannot be listed may be the one.
            let senders = list(format!("v1/Services/{sid}/PhoneNumbers")).await.ok();
            let has_it =
                |it: Value| lists(&it["phone_numbers"], "phone_number", &number.phone_number);
            if senders.is_none_or(has_it) {
                let campaigns = list(format!("v1/Services/{sid}/Compliance/Usa2p")).await?;
                return Review::best(&campaigns["compliance"], "campaign_status");
            }
        }
        Ok(Review::NotSubmitted)
    }

    /// Has calls to the number put through to the gateway at `public`.
    pub async fn point(&self, number: &OwnedNumber, public: &Url) -> Result<(), RestError> {
        let url = net::under(public, INCOMING_PATH);
        let form = [("VoiceUrl", url.as_str()), ("VoiceMethod", "POST")];
        self.update(&format!("IncomingPhoneNumbers/{}.json", number.sid), &form).await
    }

    async fn list_numbers(&self, filter: (&str, &str)) -> Result<Vec<OwnedNumber>, RestError> {
        #[derive(Deserialize)]
        struct Page {
            incoming_phone_numbers: Vec<OwnedNumber>,
        }
        Ok(self.get::<Page>("IncomingPhoneNumbers.json", &[filter]).await?.incoming_phone_numbers)
    }
}

impl Review {
    fn best(list: &Value, field: &str) -> Result<Self, RestError> {
        let of = |entry: &Value| match entry[field].as_str().unwrap_or_default() {
            "twilio-approved" | "TWILIO_APPROVED" | "VERIFIED" => Self::Approved,
            "pending-review" | "in-review" | "PENDING_REVIEW" | "IN_REVIEW" | "PENDING"
            | "IN_PROGRESS" => Self::Pending,
            "twilio-rejected" | "TWILIO_REJECTED" | "FAILED" => Self::Rejected,
            _ => Self::NotSubmitted,
        };
        let entries = list.as_array().ok_or(RestError::Unknown)?;
        Ok(entries.iter().map(of).max().unwrap_or(Self::NotSubmitted))
    }
}

impl Account {
    pub fn is_trial(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.eq_ignore_ascii_case("trial"))
    }

    pub fn is_active(&self) -> bool {
        self.status.as_ref().is_none_or(|status| status == "active")
    }
}

impl OwnedNumber {
    pub fn can_call(&self) -> bool {
        self.capabilities["voice"] == true
    }

    pub fn can_text(&self) -> bool {
        // Twilio has written this name both ways.
        self.capabilities["sms"] == true || self.capabilities["SMS"] == true
    }

    fn is_toll_free(&self) -> bool {
        let codes = ["+1800", "+1833", "+1844", "+1855", "+1866", "+1877", "+1888"];
        codes.iter().any(|code| self.phone_number.starts_with(code))
    }

    /// Whether its calls go to a tunnel of the kind that Ghost opens, which no service stays at.
    pub fn is_on_quick_tunnel(&self) -> bool {
        let url = self.voice_url.as_deref().and_then(|url| Url::parse(url).ok());
        url.is_some_and(|url| net::is_quick_tunnel(&url) || net::is_loopback(&url))
    }

    pub fn inbound(&self, public: &Url) -> Inbound {
        let is_set = |sid: &Option<String>| sid.as_ref().is_some_and(|sid| !sid.is_empty());
        if is_set(&self.voice_application_sid) || is_set(&self.trunk_sid) {
            return Inbound::Diverted;
        }
        let url = self.voice_url.as_deref().and_then(|url| Url::parse(url).ok());
        let Some(mut url) = url.filter(|url| url.host_str() != Some(DEMO_HOST)) else {
            return Inbound::Nowhere;
        };
        // A fragment only tunes Twilio's retries.
        url.set_fragment(None);
        let posts = self.voice_method.as_ref().is_none_or(|it| it.eq_ignore_ascii_case("POST"));
        if posts && url == net::under(public, INCOMING_PATH) {
            Inbound::Here
        } else if url.path().trim_end_matches('/').ends_with(INCOMING_PATH) {
            Inbound::Stale
        } else {
            Inbound::Elsewhere
        }
    }
}

fn lists(list: &Value, field: &str, wanted: &str) -> bool {
    list.as_array().is_some_and(|list| list.iter().any(|entry| entry[field] == wanted))
}
