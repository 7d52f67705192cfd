//! What an application reads to check an account, and the settings of its numbers.

use serde_json::{Value, json};

use super::exchange::{Answer, Exchange, Refusal};
use crate::{Number, Plan, world::twilio_date};

pub(super) fn fetch(exchange: &Exchange) -> Answer {
    let account = exchange.account();
    Ok(json!({
        "sid": account.sid,
        "owner_account_sid": account.sid,
        "auth_token": account.auth_token,
        "friendly_name": "Simulated account",
        "status": account.status,
        "type": if account.plan == Plan::Full { "Full" } else { "Trial" },
    }))
}

pub(super) fn balance(exchange: &Exchange) -> Answer {
    let account = exchange.account();
    let balance = format!("{:.2}", account.balance);
    Ok(json!({"account_sid": account.sid, "balance": balance, "currency": "USD"}))
}

pub(super) fn list_numbers(exchange: &Exchange) -> Answer {
    // The filter matches any part of a number.
    let part = exchange.get("PhoneNumber").unwrap_or_default();
    let numbers = exchange.account().numbers;
    let matching = numbers.iter().filter(|number| number.phone_number.contains(part));
    exchange.page("incoming_phone_numbers", matching.map(describe_number))
}

/// A fetch is an update that changes nothing.
pub(super) fn update_number(exchange: &Exchange) -> Answer {
    for name in ["VoiceUrl", "VoiceFallbackUrl", "StatusCallback"] {
        if exchange.get(name) != Some("") {
            exchange.webhook(name, "VoiceMethod")?;
        }
    }
    let mut config = exchange.world.config.write();
    let number = (config.account.numbers.iter_mut())
        .find(|number| number_sid(&number.phone_number) == exchange.id(0))
        .ok_or_else(Refusal::not_found)?;
    for (name, value) in &exchange.request.form {
        let setting = match name.as_str() {
            "VoiceUrl" => &mut number.voice_url,
            "VoiceMethod" => &mut number.voice_method,
            "VoiceFallbackUrl" => &mut number.voice_fallback_url,
            "StatusCallback" => &mut number.status_callback,
            "VoiceApplicationSid" => &mut number.voice_application_sid,
            "TrunkSid" => &mut number.trunk_sid,
            _ => continue,
        };
        setting.clone_from(value);
    }
    Ok(describe_number(number))
}

pub(super) fn list_caller_ids(exchange: &Exchange) -> Answer {
    let numbers = exchange.account().verified_numbers;
    let matching = numbers.iter().filter(|number| exchange.admits("PhoneNumber", number));
    let describe = |number: &String| json!({"sid": number_sid(number), "phone_number": number, "friendly_name": number});
    exchange.page("outgoing_caller_ids", matching.map(describe))
}

pub(super) fn list_notifications(exchange: &Exchange) -> Answer {
    let call_sid = exchange.id(0);
    let notifications = exchange.world.notifications.lock().clone();
    let matching = (notifications.iter().enumerate().rev())
        .filter(|(_, it)| call_sid.is_empty() || it.subject_sid == call_sid);
    let described = matching.map(|(index, it)| {
        json!({
            "sid": format!("NO{index:032x}"),
            "call_sid": it.subject_sid.starts_with("CA").then_some(&it.subject_sid),
            "error_code": it.code.to_string(),
            "log": "0",
            "message_text": it.message,
            "message_date": twilio_date(it.at),
            "date_created": twilio_date(it.at),
            "more_info": format!("https://www.twilio.com/docs/errors/{}", it.code),
        })
    });
    exchange.page("notifications", described)
}

pub(super) fn dialing_permissions(exchange: &Exchange) -> Answer {
    let country = exchange.id(0);
    if country.len() != 2 || !country.bytes().all(|letter| letter.is_ascii_uppercase()) {
        return Err(Refusal::not_found());
    }
    let is_barred = exchange.account().barred_countries.iter().any(|(iso, _)| iso == country);
    Ok(json!({
        "iso_code": country,
        "low_risk_numbers_enabled": !is_barred,
        "high_risk_special_numbers_enabled": false,
        "high_risk_tollfraud_numbers_enabled": false,
    }))
}

pub(super) fn list_customer_profiles(exchange: &Exchange) -> Answer {
    let statuses = exchange.account().customer_profile.into_iter();
    let profiles: Vec<_> = (statuses.filter(|status| exchange.admits("Status", status)))
        .map(|status| json!({"sid": format!("BU{:032}", 1), "status": status}))
        .collect();
    page("results", profiles)
}

/// A campaign belongs to a messaging service, so an account with none has no service.
pub(super) fn list_messaging_services(exchange: &Exchange) -> Answer {
    let service = exchange.account().sms_campaign.map(|_| json!({"sid": format!("MG{:032}", 1)}));
    page("services", Vec::from_iter(service))
}

pub(super) fn list_service_numbers(exchange: &Exchange) -> Answer {
    page("phone_numbers", exchange.account().numbers.iter().map(describe_number).collect())
}

pub(super) fn list_campaigns(exchange: &Exchange) -> Answer {
    let campaign = exchange.account().sms_campaign.map(|status| json!({"campaign_status": status}));
    page("compliance", Vec::from_iter(campaign))
}

/// A list as the newer APIs give it.
fn page(key: &str, items: Vec<Value>) -> Answer {
    Ok(json!({key: items, "meta": {"key": key, "page": 0, "next_page_url": null}}))
}

fn number_sid(number: &str) -> String {
    format!("PN{:0>32}", number.trim_start_matches('+'))
}

fn describe_number(number: &Number) -> Value {
    json!({
        "sid": number_sid(&number.phone_number),
        "phone_number": number.phone_number,
        "friendly_name": number.phone_number,
        "capabilities": {"voice": number.voice, "sms": number.sms, "mms": false, "fax": false},
        "voice_url": number.voice_url,
        "voice_method": number.voice_method,
        "voice_fallback_url": Some(&number.voice_fallback_url).filter(|url| !url.is_empty()),
        "status_callback": number.status_callback,
        "status_callback_method": "POST",
        "voice_application_sid": number.voice_application_sid,
        "trunk_sid": Some(&number.trunk_sid).filter(|sid| !sid.is_empty()),
        "status": "in-use",
    })
}
