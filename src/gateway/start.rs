//! How a call comes to be: what was asked for, whether policy allows it, and its first events.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use ghost_copilot::call::{Call, Input, Mode, NoticeKind, Opening, Side, View};
use ghost_copilot::{Facts, Goal, Outcome};
use ghost_policy::{Number, Parties, PastIncoming, Permit, Usage};
use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};

use super::{Gateway, Session};
use crate::config::Config;
use crate::control::Start;
use crate::store::{CallId, CallRow};

const MAX_LABEL_CHARS: usize = 80;
const DEFAULT_INCOMING_GOAL: &str = "take the call";

/// A request to start a call, read and found sound. Nothing has been dialled or stored.
pub struct Plan {
    pub mode: Mode,
    pub goal: Goal,
    pub callee: Option<Number>,
    /// Why a phone call became a web call.
    pub fallback_reason: Option<String>,
    today: Date,
    label: Option<String>,
    facts: String,
}

impl Plan {
    pub fn new(request: &Start, config: &Config) -> Result<Self> {
        let (asked_mode, typed_number, goal) = read_target(request, config);
        let callee = typed_number.map(|typed| Number::parse(typed, config.region)).transpose()?;
        let today = ZonedDateTime::now().date();
        let goal = Goal::parse(goal, Some(today))?;
        let facts = request.facts.clone().unwrap_or_default();
        Facts::parse(&facts)?;
        let label =
            request.callee_label.as_deref().map(str::trim).filter(|label| !label.is_empty());
        ensure!(
            label.is_none_or(|label| label.chars().count() <= MAX_LABEL_CHARS),
            "The callee's label is too long. Keep it to {MAX_LABEL_CHARS} characters."
        );

        let (mode, fallback_reason) = match (asked_mode, &callee, &config.twilio) {
            (Some(mode @ (Mode::Web | Mode::Room)), _, _) => (mode, None),
            (Some(Mode::Twilio), None, _) => bail!("A phone call needs a number to dial."),
            (None, None, _) => (Mode::Web, None),
            (_, Some(_), Ok(_)) => (Mode::Twilio, None),
            (_, Some(_), Err(missing)) => {
                let missing = missing.join(", ");
                (Mode::Web, Some(format!("A phone call needs {missing}, so this is a web call.")))
            }
        };
        let label = label.map(str::to_owned).or_else(|| Some(callee.as_ref()?.to_string()));
        let callee = callee.filter(|_| mode == Mode::Twilio);
        Ok(Self { mode, goal, callee, fallback_reason, today, label, facts })
    }

    /// Asks policy. Only a phone call gets a permit.
    pub fn admit(&self, config: &Config, usage: &Usage) -> Result<Option<Permit>> {
        let (Some(callee), Ok(twilio)) = (&self.callee, &config.twilio) else {
            ghost_policy::admit_undialled(config.limits, usage)?;
            return Ok(None);
        };
        let parties = Parties { user: &twilio.user, callee, gateway: &twilio.from };
        Ok(Some(ghost_policy::admit(parties, &config.allowlist, config.limits, usage)?))
    }
}

/// The mode, the number and the goal. Unless they were named, the first words may give them.
fn read_target<'a>(
    request: &'a Start,
    config: &Config,
) -> (Option<Mode>, Option<&'a str>, &'a str) {
    let number = request.callee_number.as_deref().filter(|number| !number.trim().is_empty());
    let text = request.goal.trim();
    if request.mode.is_some() || number.is_some() {
        return (request.mode, number, text);
    }
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if first.eq_ignore_ascii_case("room") {
        return (Some(Mode::Room), None, rest);
    }
    match ghost_policy::split_leading_number(text, config.region) {
        Some((number, goal)) => (None, Some(number), goal),
        None => (None, None, text),
    }
}

impl Gateway {
    pub async fn start(self: &Arc<Self>, plan: &Plan) -> Result<Arc<Session>> {
        self.ready().await?;
        let _admission = self.admission.lock().await;
        ensure!(!self.stopping.is_cancelled(), "The gateway is stopping. Try again in a moment.");
        let started_in_last_day = match self.store.usage(false, Timestamp::now()).await {
            Ok(starts) => starts.len() as u32,
            // Nobody is dialled on a count that may be wrong; a call that dials nobody goes ahead.
            Err(error) if plan.mode == Mode::Twilio => return Err(error),
            Err(_) => 0,
        };
        let permit = plan.admit(&self.config, &Usage { started_in_last_day, ..self.usage() })?;
        let opening = Opening {
            mode: plan.mode,
            goal: plan.goal.text().to_owned(),
            today: Some(plan.today),
            callee_label: plan.label.clone(),
            incoming: false,
            voice_stack: self.stack.name().to_owned(),
        };
        self.open(opening, &plan.facts, plan.callee.clone(), permit, |_| ()).await
    }

    /// Someone is calling the Twilio number. `from` is theirs to choose, so it earns no trust.
    /// A repeated request for the same leg finds the call that the first began.
    pub async fn receive(self: &Arc<Self>, sid: &str, from: Option<&str>) -> Result<Arc<Session>> {
        let twilio = self.config.twilio.as_ref().map_err(|_| anyhow!("Twilio is not set up."))?;
        let _admission = self.admission.lock().await;
        if let Some(known) = self.session_with_leg(sid) {
            return Ok(known);
        }
        ensure!(!self.stopping.is_cancelled(), "The gateway is stopping.");
        let caller = from.and_then(|from| Number::parse(from, None).ok());
        let earlier = self.earlier_incoming(caller.as_ref()).await?;
        let (limits, usage) = (self.config.limits, self.usage());
        let permit = ghost_policy::admit_incoming(
            &twilio.user,
            &twilio.from,
            from,
            limits,
            &usage,
            &earlier,
        )?;
        let goal = self.config.values.text("incoming_goal").unwrap_or(DEFAULT_INCOMING_GOAL);
        let opening = Opening {
            mode: Mode::Twilio,
            goal: goal.to_owned(),
            today: Some(ZonedDateTime::now().date()),
            callee_label: caller.as_ref().map(Number::to_string),
            incoming: true,
            voice_stack: self.stack.name().to_owned(),
        };
        let name_the_leg = |call: &mut Call| {
            call.script_for_far(sid, Duration::ZERO);
        };
        self.open(opening, "", caller, Some(permit), name_the_leg).await
    }

    async fn open(
        self: &Arc<Self>,
        opening: Opening,
        facts: &str,
        far_number: Option<Number>,
        permit: Option<Permit>,
        prepare: impl FnOnce(&mut Call),
    ) -> Result<Arc<Session>> {
        let last_time = match &far_number {
            Some(number) => self.promised_last_time(number).await.unwrap_or_default(),
            None => None,
        };
        let incoming = opening.incoming;
        let mut call = Call::new(opening, facts, self.config.call.clone())?;
        if let Some(text) = last_time {
            call.handle_input(Input::Notice { kind: NoticeKind::LastTime, text }, Duration::ZERO);
        }
        prepare(&mut call);
        let row =
            CallRow { id: CallId::random(), started_at: Timestamp::now(), incoming, far_number };
        let session = self.launch(row, call, Vec::new(), permit);
        session.ask(|_, _| ()).await;
        session.journal.caught_up().await;
        Ok(session)
    }

    fn usage(&self) -> Usage {
        let active = self.active();
        Usage {
            active: active.len() as u32,
            active_callees: active.iter().filter_map(|call| call.row.far_number.clone()).collect(),
            started_in_last_day: 0,
        }
    }

    fn session_with_leg(&self, wanted: &str) -> Option<Arc<Session>> {
        let calls = self.calls.lock();
        let mut incoming =
            calls.values().map(|entry| &entry.session).filter(|call| call.row.incoming);
        incoming
            .find(|call| call.journal.read(|log| View::leg_sid(log, Side::Them) == Some(wanted)))
            .cloned()
    }

    async fn earlier_incoming(&self, caller: Option<&Number>) -> Result<Vec<PastIncoming>> {
        let now = Timestamp::now();
        let theirs = match caller {
            Some(number) => self.store.calls_with(number).await?,
            None => Vec::new(),
        };
        let past = |at: Timestamp| PastIncoming {
            same_caller: theirs.iter().any(|call| call.incoming && call.started_at == at),
            age: now.duration_since(at).unsigned_abs(),
        };
        Ok(self.store.usage(true, now).await?.into_iter().map(past).collect())
    }

    /// What the latest call with this number that settled anything came to.
    async fn promised_last_time(&self, number: &Number) -> Result<Option<String>> {
        for earlier in self.store.calls_with(number).await? {
            let summary =
                View::of(&self.store.log(&earlier.id).await?).and_then(|view| view.summary);
            let settled = |outcome| matches!(outcome, Outcome::Agreed | Outcome::Partial);
            let Some(summary) = summary.filter(|summary| settled(summary.outcome)) else {
                continue;
            };
            let day = earlier
                .started_at
                .to_zoned_datetime(jiff::tz::TimeZone::system())
                .strftime("%-d %b");
            let reference =
                summary.terms.reference.filter(|it| !summary.agreed.contains(it.as_str()));
            let reference = reference.map(|it| format!(" Reference {it}.")).unwrap_or_default();
            return Ok(Some(format!("Last time ({day}): {}{reference}", summary.agreed)));
        }
        Ok(None)
    }
}
