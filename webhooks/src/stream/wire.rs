//! The JSON as Twilio writes it. A part stays raw until its event needs it, so that an unknown
//! event may use the same names for other things.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{BadFrame, Media, Message, Start, Track};
use crate::{AccountSid, CallSid, StreamSid};

pub(super) fn message(frame: &str) -> Result<Message<'_>, BadFrame> {
    let envelope: Envelope<'_> = serde_json::from_str(frame).map_err(|_| BadFrame::Malformed)?;
    Ok(match &*envelope.event {
        "connected" => Message::Connected,
        "start" => Message::Start(start(&envelope)?),
        "media" => Message::Media(media(&envelope)?),
        "stop" => Message::Stop,
        _ => Message::Unknown,
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    #[serde(borrow)]
    event: Cow<'a, str>,
    stream_sid: Option<&'a RawValue>,
    start: Option<&'a RawValue>,
    media: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StartBody<'a> {
    stream_sid: Option<StreamSid>,
    call_sid: CallSid,
    account_sid: Option<AccountSid>,
    custom_parameters: Option<BTreeMap<String, Value>>,
    #[serde(borrow)]
    media_format: Option<Format<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Format<'a> {
    encoding: Option<String>,
    #[serde(borrow)]
    sample_rate: Option<&'a RawValue>,
    channels: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct MediaBody<'a> {
    #[serde(borrow)]
    track: Option<&'a RawValue>,
    chunk: Option<&'a RawValue>,
    timestamp: Option<&'a RawValue>,
    payload: &'a RawValue,
}

fn start(envelope: &Envelope<'_>) -> Result<Start, BadFrame> {
    let body: StartBody<'_> = part(envelope.start)?;
    if body.media_format.is_some_and(|format| !format.is_telephone_mulaw()) {
        return Err(BadFrame::UnsupportedFormat);
    }
    let parameters = body.custom_parameters.into_iter().flatten();
    Ok(Start {
        stream_sid: body.stream_sid.map_or_else(|| part(envelope.stream_sid), Ok)?,
        call_sid: body.call_sid,
        account_sid: body.account_sid,
        parameters: parameters
            .filter_map(|(name, value)| Some((name, value.as_str()?.into())))
            .collect(),
    })
}

fn media<'a>(envelope: &Envelope<'a>) -> Result<Media<'a>, BadFrame> {
    let body: MediaBody<'a> = part(envelope.media)?;
    Ok(Media {
        track: match body.track.map(unquoted) {
            None | Some(Some("inbound" | "inbound_track")) => Track::Inbound,
            Some(Some("outbound" | "outbound_track")) => Track::Outbound,
            Some(_) => Track::Unknown,
        },
        chunk: body.chunk.and_then(number),
        timestamp_ms: body.timestamp.and_then(number),
        payload: unquoted(body.payload).ok_or(BadFrame::Malformed)?,
    })
}

impl Format<'_> {
    /// Whatever is left unstated is taken to be Twilio's only format.
    fn is_telephone_mulaw(&self) -> bool {
        self.encoding.as_ref().is_none_or(|name| name.eq_ignore_ascii_case("audio/x-mulaw"))
            && self.sample_rate.is_none_or(|rate| number(rate) == Some(8000))
            && self.channels.is_none_or(|channels| number(channels) == Some(1))
    }
}

fn part<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Result<T, BadFrame> {
    raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).ok_or(BadFrame::Malformed)
}

fn unquoted(raw: &RawValue) -> Option<&str> {
    raw.get().strip_prefix('"')?.strip_suffix('"')
}

/// Twilio quotes some numbers and not others. A fraction is dropped.
fn number(raw: &RawValue) -> Option<u64> {
    unquoted(raw).unwrap_or(raw.get()).split('.').next()?.parse().ok()
}
