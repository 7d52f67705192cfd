//! The Twilio account, its number, and where that number's calls go.

use futures_util::future::{OptionFuture, join_all};
use ghost_policy::{Number, Region};
use url::Url;

use super::{Check, Status};
use crate::config::{Config, PUBLIC_BASE_URL};
use crate::providers::twilio::{Inbound, OwnedNumber, Rest, RestError, Review, explain};

/// About an hour of calls, in dollars.
const LOW_BALANCE: f64 = 2.5;
const INBOUND: &str = "inbound_webhook";

/// Where the number's calls go now, and what is needed to change that.
pub struct InboundWebhook {
    rest: Rest,
    number: OwnedNumber,
    public: Url,
}

pub fn settings(config: &Config) -> Vec<Check> {
    const NAME: &str = "phone_settings";
    let missing = |name: &&str| match *name {
        PUBLIC_BASE_URL => Check::fail(
            NAME,
            "PUBLIC_BASE_URL is not set, and no tunnel is open. `ghost setup` offers both.",
        ),
        name => Check::fail(NAME, format!("{name} is not set. `ghost setup` asks for it.")),
    };
    let mut checks = match &config.twilio {
        Ok(twilio) if twilio.user == twilio.from => {
            vec![Check::fail(NAME, "user_number must be your own phone, not TWILIO_FROM_NUMBER.")]
        }
        Ok(_) => vec![Check::pass(NAME, "All that a phone call needs is set.")],
        Err(names) => names.iter().map(missing).collect(),
    };
    checks.push(match config.allowlist.numbers() {
        None => Check::pass("allowlist", "Any ordinary number may be dialled."),
        Some([]) => Check::warn("allowlist", "Nobody may be dialled. Set allowlist, or allow_all."),
        Some(numbers) => {
            Check::pass("allowlist", format!("Numbers that may be dialled: {}.", numbers.len()))
        }
    });
    checks
}

pub async fn check(config: &Config) -> Vec<Check> {
    const NAME: &str = "twilio_account";
    let Some(rest) = rest(config) else { return Vec::new() };
    let callees = config.allowlist.numbers().unwrap_or_default();
    let dialled: Vec<_> = config.user_number.clone().into_iter().chain(callees.to_vec()).collect();
    let mut regions: Vec<_> = dialled.iter().filter_map(Number::region).collect();
    regions.sort_by_key(Region::to_string);
    regions.dedup();
    let needs_profile = dialled.iter().any(|number| number.e164().starts_with("+1"));

    let (account, from, caller_id, geo, profile, balance) = tokio::join!(
        rest.account(),
        OptionFuture::from(config.from_number.clone().map(|it| from_number(&rest, it))),
        OptionFuture::from(config.caller_id.clone().map(|it| caller_id(&rest, it))),
        join_all(regions.into_iter().map(|region| geo_permission(&rest, region))),
        OptionFuture::from(needs_profile.then(|| profile(&rest))),
        balance(&rest),
    );
    let account = match account {
        // The rest would only say the same again.
        Err(error @ (RestError::Unreachable | RestError::Refused { status: 401, .. })) => {
            return vec![Check::fail(NAME, error)];
        }
        Err(error) => Check::fail(NAME, error),
        Ok(account) if account.is_trial() => Check::fail(NAME, explain(0)),
        Ok(account) if !account.is_active() => Check::fail(NAME, explain(20005)),
        Ok(_) => Check::pass(NAME, "The credentials work, and the account is paid and active."),
    };
    let numbers = from.into_iter().flatten().chain(caller_id);
    [account].into_iter().chain(numbers).chain(geo).chain(profile).chain([balance]).collect()
}

/// `None` if it cannot be known, for a reason that another check gives.
pub async fn inbound(config: &Config) -> Option<InboundWebhook> {
    let (rest, public) = (rest(config)?, config.public_url()?);
    let number = rest.number(config.from_number.as_ref()?).await.ok()??;
    Some(InboundWebhook { rest, number, public })
}

impl InboundWebhook {
    pub fn serves_another(&self) -> bool {
        matches!(self.number.inbound(&self.public), Inbound::Elsewhere)
    }

    /// Points the number here if it points elsewhere and the user agrees.
    pub async fn settle(self, agrees: impl Fn(&str) -> bool) -> Check {
        const FIX: &str = "Once the public address works, `ghost doctor --fix` points it here.";
        const TAKE_OVER: &str = "To take them with Ghost, run `ghost doctor` in a terminal and say \
                                 yes, or clear the webhook in Twilio's console.";
        let (found, status) = match self.number.inbound(&self.public) {
            Inbound::Here => {
                return Check::pass(INBOUND, "Calls to the number reach this gateway.");
            }
            Inbound::Diverted => {
                let text = "Calls to the number go to a TwiML app or SIP trunk. To take them with \
                            Ghost, remove that from the number in Twilio's console.";
                return Check::warn(INBOUND, text);
            }
            Inbound::Stale => {
                ("The number's webhook is stale, so incoming calls fail.", Status::Fail)
            }
            Inbound::Nowhere => {
                ("The number has no webhook, so it takes no incoming calls.", Status::Warn)
            }
            Inbound::Elsewhere => {
                ("The number's webhook sends calls to another service.", Status::Warn)
            }
        };
        if !agrees(&format!("{found} Point it here")) {
            let fix = if self.serves_another() { TAKE_OVER } else { FIX };
            return Check::new(INBOUND, status, format!("{found} {fix}"));
        }
        let pointed = self.rest.point(&self.number, &self.public).await;
        Check::of(
            INBOUND,
            pointed.map(|()| "The number's webhook now has this address.").map_err(Into::into),
        )
    }
}

async fn from_number(rest: &Rest, from: Number) -> Vec<Check> {
    const NAME: &str = "from_number";
    let fix = "`ghost setup` lists those that you can use.";
    let owned = match rest.number(&from).await {
        Ok(Some(owned)) => owned,
        Ok(None) => {
            return vec![Check::fail(
                NAME,
                format!("The account does not own TWILIO_FROM_NUMBER. {fix}"),
            )];
        }
        Err(error) => return vec![Check::fail(NAME, error)],
    };
    let mut checks = vec![if owned.can_call() {
        Check::pass(NAME, "The account owns it, and it can make calls.")
    } else {
        Check::fail(NAME, format!("TWILIO_FROM_NUMBER has no voice capability. {fix}"))
    }];
    checks.extend((!owned.can_text()).then(|| {
        Check::warn(
            "sms",
            "TWILIO_FROM_NUMBER cannot send an SMS. For `ghost sms`, use one that can.",
        )
    }));
    if owned.can_text() && from.region().is_some_and(|region| region.as_str() == "US") {
        checks.push(sms_registration(rest, &owned).await);
    }
    checks
}

async fn sms_registration(rest: &Rest, number: &OwnedNumber) -> Check {
    const NAME: &str = "sms_registration";
    let found = match rest.sms_registration(number).await {
        Ok(Review::Approved) => return Check::pass(NAME, "The number is registered for SMS."),
        Ok(Review::Pending) => "The number's SMS registration is still in review",
        Ok(Review::Rejected) => "The number's SMS registration was rejected",
        Ok(Review::NotSubmitted) => "The number has no SMS registration (10DLC or toll-free)",
        Err(error) => return unknown(NAME, error),
    };
    let fix = "Personal use cannot be registered, so send the draft from your own phone";
    Check::warn(
        NAME,
        format!("{found}, so US carriers will drop its texts. {fix}. Calls need none."),
    )
}

async fn caller_id(rest: &Rest, number: Number) -> Check {
    let fix = "caller_id is not verified. Add it under Verified Caller IDs in Twilio's console.";
    yes_or_no("caller_id", rest.may_call_from(&number).await, "Twilio will show it.", fix)
}

async fn geo_permission(rest: &Rest, region: Region) -> Check {
    let fix = format!(
        "The account may not call {region}. Enable it under Voice, Settings, Geo permissions in \
         Twilio's console."
    );
    let yes = format!("The account may call {region}.");
    yes_or_no("geo_permission", rest.may_dial(region).await, &yes, &fix)
}

/// Only a warning, because an older account, or a subaccount, may call without one of its own.
async fn profile(rest: &Rest) -> Check {
    const NAME: &str = "customer_profile";
    let (found, fix) = match rest.customer_profile().await {
        Ok(Review::Approved) => {
            let text = "Approved. If +1 calls still get error 21216, Twilio wants a Business one.";
            return Check::pass(NAME, text);
        }
        Ok(Review::Pending) => {
            ("It is still in review", "A review takes up to seven business days")
        }
        Ok(Review::Rejected) => {
            ("It was rejected", "Correct it under Trust Hub in Twilio's console")
        }
        Ok(Review::NotSubmitted) => (
            "None has been submitted",
            "Create a Primary Customer Profile under Trust Hub in Twilio's console",
        ),
        Err(error) => return unknown(NAME, error),
    };
    Check::warn(
        NAME,
        format!("{found}, so Twilio may block calls to +1 numbers (error 21216). {fix}."),
    )
}

async fn balance(rest: &Rest) -> Check {
    const NAME: &str = "balance";
    const FIX: &str = "Add funds under Billing in Twilio's console.";
    match rest.balance().await {
        Ok((amount, _)) if amount <= 0.0 => Check::fail(NAME, format!("No funds are left. {FIX}")),
        Ok((amount, currency)) if amount < LOW_BALANCE => {
            Check::warn(NAME, format!("Only {amount:.2} {currency} is left. {FIX}"))
        }
        Ok((amount, currency)) => Check::pass(NAME, format!("{amount:.2} {currency}.")),
        Err(error) => unknown(NAME, error),
    }
}

fn yes_or_no(name: &str, answer: Result<bool, RestError>, yes: &str, no: &str) -> Check {
    match answer {
        Ok(true) => Check::pass(name, yes),
        Ok(false) => Check::fail(name, no),
        Err(error) => unknown(name, error),
    }
}

/// A subaccount or a regional host may not answer these questions, and still place calls.
fn unknown(name: &str, error: RestError) -> Check {
    Check::warn(name, format!("This could not be checked. {error}"))
}

fn rest(config: &Config) -> Option<Rest> {
    Rest::new(config.twilio_account.as_ref()?).ok()
}
