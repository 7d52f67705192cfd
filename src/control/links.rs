//! The links to a call's pages.
//!
//! A link is signed rather than looked up, so making one needs no store and refusing a false one
//! costs no query. Its token is the URL's fragment, which no browser puts in a request line or a
//! referrer.

use anyhow::{Context, Result};
use ghost_copilot::call::{Mode, Side};
use ghost_policy::{Role, Surface};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use subtle::ConstantTimeEq;
use url::Url;

use super::Asker;
use crate::config::{Address, Config, Home};
use crate::net;
use crate::store::CallId;

/// Longer than any call, with time to read its summary afterwards.
pub const LIFE: SignedDuration = SignedDuration::from_hours(24);
const TAG_BYTES: usize = 16;

/// A fresh link for each page that a call has.
#[derive(Serialize, JsonSchema, Deserialize)]
pub struct Links {
    #[schemars(with = "String")]
    pub you: Url,
    #[schemars(with = "Option<String>")]
    pub them: Option<Url>,
}

/// What a genuine token says.
#[derive(Clone)]
pub struct Link {
    pub call: CallId,
    pub bearer: Bearer,
    /// Unix milliseconds.
    pub minted_at: i64,
}

#[derive(Clone, Copy)]
pub enum Bearer {
    /// Whoever was handed the link has seen it, so the page may do only what they may.
    You(Asker),
    Them,
}

/// What a token is good for. One signed for either purpose is worthless for the other.
#[derive(Clone, Copy)]
pub enum Purpose {
    Join,
    /// Shows the rate limiter that this browser has joined. It opens nothing.
    Pass,
}

pub struct Signer(Hmac<Sha256>);

impl Links {
    /// `for_both` is for a web call that the other party can still join.
    pub fn mint(config: &Config, call: &CallId, for_both: bool, asker: Asker) -> Result<Self> {
        let base = base(config)?;
        let signer = Signer::of(&config.home)?;
        let minted_at = Timestamp::now().as_millisecond();
        let url = |bearer| {
            let link = Link { call: call.clone(), bearer, minted_at };
            let mut url = net::under(&base, "call");
            url.set_fragment(Some(&signer.sign(&link, Purpose::Join)));
            url
        };
        let them = for_both.then(|| url(Bearer::Them));
        Ok(Self { you: url(Bearer::You(asker)), them })
    }

    /// `going` is the call's mode, unless it has ended.
    pub(super) fn words(&self, going: Option<Mode>) -> String {
        let mut out = vec![match going {
            None => format!("Its summary: {}", self.you),
            Some(Mode::Twilio) => format!("Your page, for hints and a keypad: {}", self.you),
            Some(Mode::Web | Mode::Room) => format!("You:  {}", self.you),
        }];
        out.extend(self.them.iter().map(|them| format!("Them: {them}")));
        if net::is_loopback(&self.you) {
            out.push(
                "Links open on this computer only. For other devices, run `ghost serve --tunnel` \
                 first, or set PUBLIC_BASE_URL."
                    .to_owned(),
            );
        }
        out.join("\n")
    }
}

impl Link {
    pub fn side(&self) -> Side {
        match self.bearer {
            Bearer::You(_) => Side::You,
            Bearer::Them => Side::Them,
        }
    }
}

impl Bearer {
    fn letter(self) -> char {
        match self {
            Self::You(Asker { role: Role::Owner, .. }) => 'y',
            Self::You(Asker { role: Role::Device, .. }) => 'd',
            Self::You(Asker { surface: Surface::Attended, .. }) => 'a',
            Self::You(Asker { surface: Surface::Unattended, .. }) => 'u',
            Self::Them => 't',
        }
    }

    fn from_letter(letter: &str) -> Option<Self> {
        let you = |role, surface| Some(Self::You(Asker { role, surface }));
        match letter {
            "y" => you(Role::Owner, Surface::Attended),
            "d" => you(Role::Device, Surface::Attended),
            "a" => you(Role::Agent, Surface::Attended),
            "u" => you(Role::Agent, Surface::Unattended),
            "t" => Some(Self::Them),
            _ => None,
        }
    }
}

impl Signer {
    pub fn of(home: &Home) -> Result<Self> {
        Ok(Self(Hmac::new_from_slice(home.signing_key()?.expose_secret().as_bytes())?))
    }

    /// Letters, digits and inner dots, so that no chat app trims it or reads it as markup.
    pub fn sign(&self, link: &Link, purpose: Purpose) -> String {
        let claim = format!("{}.{}{:x}", link.call, link.bearer.letter(), link.minted_at);
        format!("{claim}.{}", self.tag(&claim, purpose))
    }

    /// `None` unless the token is genuine and has not expired.
    pub fn verify(&self, token: &str, purpose: Purpose) -> Option<Link> {
        let (claim, tag) = token.rsplit_once('.')?;
        if !bool::from(self.tag(claim, purpose).as_bytes().ct_eq(tag.as_bytes())) {
            return None;
        }
        let (call, rest) = claim.split_once('.')?;
        let (letter, minted_at) = rest.split_at_checked(1)?;
        let minted_at = i64::from_str_radix(minted_at, 16).ok()?;
        let link =
            Link { call: call.parse().ok()?, bearer: Bearer::from_letter(letter)?, minted_at };
        is_current(minted_at).then_some(link)
    }

    fn tag(&self, claim: &str, purpose: Purpose) -> String {
        let domain = match purpose {
            Purpose::Join => "link ",
            Purpose::Pass => "pass ",
        };
        let tag = self.0.clone().chain_update(domain).chain_update(claim).finalize().into_bytes();
        hex::encode(&tag[..TAG_BYTES])
    }
}

/// Where a browser reaches the gateway.
pub(super) fn base(config: &Config) -> Result<Url> {
    let own_address = || Some(Address::of(&config.home)?.url);
    (config.public_url().or_else(own_address))
        .context("The gateway cannot tell its own address. Set PUBLIC_BASE_URL.")
}

pub fn is_current(minted_at: i64) -> bool {
    i128::from(Timestamp::now().as_millisecond() - minted_at) < LIFE.as_millis()
}
