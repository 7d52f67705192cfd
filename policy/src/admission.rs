//! The choke point that every call passes before it starts.

use std::time::Duration;

use crate::{Allowlist, Number};

const HOUR: Duration = Duration::from_secs(60 * 60);

/// How far back [`admit_incoming`] looks.
pub const INCOMING_WINDOW: Duration = Duration::from_secs(24 * 60 * 60);

/// Enough for someone who is cut off and calls back a few times.
const MAX_INCOMING_PER_CALLER_HOURLY: usize = 5;

/// Caller ID can be forged, so a flood must also meet a limit that ignores it. Being hourly, it
/// keeps one burst from spending the whole day's allowance.
const MAX_INCOMING_HOURLY: usize = 15;

/// Each incoming call rings the user on a paid leg; this bounds how many strangers can cause.
const MAX_INCOMING_DAILY: usize = 50;

/// The user's limits on calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Calls at once: `max_active_sessions`.
    pub max_active: u32,
    /// Calls started in a rolling 24 hours: `daily_session_limit`.
    pub daily: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_active: 1, daily: 20 }
    }
}

/// What is already in use. Read it and record the new call under one lock, or two calls that
/// start together will both be admitted.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// Calls of any kind that have not ended.
    pub active: u32,
    /// The other party of each of those that has one.
    pub active_callees: Vec<Number>,
    /// Calls that the user or their agent started in the last 24 hours. Incoming calls are left
    /// out, so that strangers cannot use up the user's day.
    pub started_in_last_day: u32,
}

/// The numbers in an outgoing call.
#[derive(Clone, Copy, Debug)]
pub struct Parties<'a> {
    /// Rung first. Needs no allowlist entry.
    pub user: &'a Number,
    /// Rung once the user has answered.
    pub callee: &'a Number,
    /// The Twilio number that the call is placed from.
    pub gateway: &'a Number,
}

/// An earlier incoming call that was admitted. Refused ones cost nothing and do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PastIncoming {
    /// Whether it had the same `From` as the call that is ringing now.
    pub same_caller: bool,
    /// How long ago it arrived.
    pub age: Duration,
}

/// Leave to place one call. It cannot be copied, or made outside this crate.
///
/// ```compile_fail,E0599
/// fn dial_twice(permit: ghost_policy::Permit) -> [ghost_policy::Permit; 2] {
///     [permit.clone(), permit]
/// }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Permit {
    user: Number,
    callee: Option<Number>,
}

impl Permit {
    /// The user's own phone.
    pub fn user(&self) -> &Number {
        &self.user
    }

    /// The other party; `None` on an incoming call, where only the user may be rung.
    pub fn callee(&self) -> Option<&Number> {
        self.callee.as_ref()
    }
}

/// Why a call may not start. It prints the cause and the fix, with numbers masked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The callee, or an incoming caller, is the user.
    #[error(
        "{0} is your own number (`user_number`), and Ghost cannot connect you to yourself. \
         Use another phone for the other side."
    )]
    OwnNumber(Number),
    /// The gateway would be calling itself.
    #[error(
        "{0} is Ghost's own Twilio number (TWILIO_FROM_NUMBER), so Ghost would be calling itself. \
         Both `user_number` and the other party need a different number."
    )]
    GatewayNumber(Number),
    /// The callee is not on the allowlist.
    #[error(
        "{0} is not on the allowlist. Add it with `ghost config set allowlist` or GHOST_ALLOWLIST, \
         or set HERMES_GHOST_ALLOW_ALL=1; then restart `ghost serve` if you run it."
    )]
    NotAllowed(Number),
    /// A call with this callee has not ended.
    #[error("A call with {0} is already under way. End it with `hangup` before calling again.")]
    AlreadyCalling(Number),
    /// As many calls as the limit are under way.
    #[error(
        "The limit on calls at once ({0}) is reached. End a call with `hangup`, or raise \
         `max_active_sessions`."
    )]
    TooManyActive(u32),
    /// As many calls as the limit were started in the last 24 hours.
    #[error(
        "The limit on calls in 24 hours ({0}) is reached. Try later, or raise \
         `daily_session_limit`."
    )]
    DailyLimit(u32),
    /// One caller has used up their allowance.
    #[error(
        "This caller has rung {MAX_INCOMING_PER_CALLER_HOURLY} times in an hour. They can get \
         through again within the hour."
    )]
    CallerTooFrequent,
    /// All callers together have used up the allowance.
    #[error(
        "Ghost puts through at most {MAX_INCOMING_HOURLY} incoming calls an hour and \
         {MAX_INCOMING_DAILY} a day, and that many have come. You can still place calls."
    )]
    TooManyIncoming,
}

/// Decides whether an outgoing phone call may be placed.
pub fn admit(
    Parties { user, callee, gateway }: Parties<'_>,
    allowlist: &Allowlist,
    limits: Limits,
    usage: &Usage,
) -> Result<Permit, Refusal> {
    if user == gateway || callee == gateway {
        return Err(Refusal::GatewayNumber(gateway.clone()));
    }
    if callee == user {
        return Err(Refusal::OwnNumber(user.clone()));
    }
    if !allowlist.allows(callee) {
        return Err(Refusal::NotAllowed(callee.clone()));
    }
    if usage.active_callees.contains(callee) {
        return Err(Refusal::AlreadyCalling(callee.clone()));
    }
    admit_undialled(limits, usage)?;
    Ok(Permit { user: user.clone(), callee: Some(callee.clone()) })
}

/// Decides whether a web or room call, which dials nobody, may start.
pub fn admit_undialled(limits: Limits, usage: &Usage) -> Result<(), Refusal> {
    check_active(limits, usage)?;
    if usage.started_in_last_day >= limits.daily {
        return Err(Refusal::DailyLimit(limits.daily));
    }
    Ok(())
}

/// Decides whether an incoming call may ring the user. Such calls have their own allowance, counted
/// from `earlier`, and the user's daily limit plays no part.
///
/// `caller` is Twilio's `From`, which may be forged or withheld, so it can only count against a
/// call.
pub fn admit_incoming(
    user: &Number,
    gateway: &Number,
    caller: Option<&str>,
    limits: Limits,
    usage: &Usage,
    earlier: &[PastIncoming],
) -> Result<Permit, Refusal> {
    // A phone that forwards to the gateway would otherwise have the two ring each other in a loop.
    if user == gateway || caller == Some(gateway.e164()) {
        return Err(Refusal::GatewayNumber(gateway.clone()));
    }
    if caller == Some(user.e164()) {
        return Err(Refusal::OwnNumber(user.clone()));
    }
    check_active(limits, usage)?;

    let within = |window| earlier.iter().filter(move |call| call.age < window);
    if within(HOUR).filter(|call| call.same_caller).count() >= MAX_INCOMING_PER_CALLER_HOURLY {
        return Err(Refusal::CallerTooFrequent);
    }
    if within(HOUR).count() >= MAX_INCOMING_HOURLY
        || within(INCOMING_WINDOW).count() >= MAX_INCOMING_DAILY
    {
        return Err(Refusal::TooManyIncoming);
    }
    Ok(Permit { user: user.clone(), callee: None })
}

fn check_active(limits: Limits, usage: &Usage) -> Result<(), Refusal> {
    if usage.active >= limits.max_active {
        return Err(Refusal::TooManyActive(limits.max_active));
    }
    Ok(())
}
