//! The settings as they would be if set-up ended now. Nothing is written until they are saved.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ghost_policy::{Allowlist, Number};
use jiff::tz::TimeZone;

use crate::cli::config;
use crate::config::{Config, Home, NAMES, Origin, PUBLIC_BASE_URL, Values, catalogue};
use crate::providers::twilio::{Rest, explain};
use crate::providers::voice;

/// Each stack's value of `voice_stack`, and the settings for its key and its address.
const REMOTE_STACKS: [(&str, &str, &str); 3] = [
    ("openai", NAMES.openai_api_key, NAMES.openai_base_url),
    ("deepgram", NAMES.deepgram_api_key, NAMES.deepgram_base_url),
    ("compatible", NAMES.compatible_api_key, NAMES.compatible_url),
];

#[derive(Clone)]
pub struct PendingSettings {
    home: Home,
    values: Values,
    changes: BTreeMap<&'static str, String>,
    /// What the user should know, though it is no reason not to save.
    pub notes: Vec<String>,
}

impl PendingSettings {
    /// A value that is wrong can be put right here; a file that cannot be read cannot.
    pub fn begin(home: &Home) -> Result<Self> {
        let (config, problems) = Config::survey(home)?;
        if let Some(problem) = problems.iter().find(|problem| problem.setting.is_none()) {
            bail!("{problem} Nothing was changed.");
        }
        let (home, values) = (home.clone(), config.values);
        Ok(Self { home, values, changes: BTreeMap::new(), notes: Vec::new() })
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.values.text(name)
    }

    pub fn config(&self) -> Result<Config> {
        Ok(Config::salvage(&self.home, self.values.clone())?.0)
    }

    /// Takes a value if it is sound. An empty one clears the setting.
    pub fn set(&mut self, name: &'static str, typed: &str) -> Result<()> {
        let mut values = self.values.clone();
        values.set(name, typed)?;
        config::vet(&self.home, &values, name)?;
        let mut text = values.text(name).unwrap_or_default().to_owned();
        if name.ends_with("_number") && !text.is_empty() {
            // In full, so that its meaning does not depend on another setting.
            let region = Config::salvage(&self.home, values.clone())?.0.region;
            text = Number::parse(&text, region)?.e164().to_owned();
            values.set(name, &text)?;
        }
        let is_saved = matches!(self.values.origin(name), Some(Origin::File { .. }));
        let is_same = self.text(name).unwrap_or_default() == text;
        if !(is_same && (is_saved || text.is_empty())) {
            self.values = values;
            self.changes.insert(name, text);
        }
        if name == NAMES.voice_stack && !is_same {
            // One provider's models and voices mean nothing to another.
            for old in [NAMES.stt_model, NAMES.tts_model, NAMES.voice] {
                if matches!(self.values.origin(old), Some(Origin::File { .. })) {
                    self.set(old, "")?;
                }
            }
        }
        Ok(())
    }

    /// `who` is numbers, `anyone` or `nobody`.
    pub fn allow(&mut self, who: &str) -> Result<()> {
        let list = match who.trim().to_lowercase().as_str() {
            "anyone" | "anybody" | "everyone" | "all" => return self.set(NAMES.allow_all, "true"),
            "nobody" | "none" => Allowlist::default(),
            _ => Allowlist::parse(who, self.config()?.region)?,
        };
        let numbers: Vec<_> = list.numbers().unwrap_or_default().iter().map(Number::e164).collect();
        self.set(NAMES.allowlist, &numbers.join(", "))?;
        if self.config()?.settings.allow_all {
            self.set(NAMES.allow_all, "false")?;
        }
        Ok(())
    }

    pub fn use_tunnel(&mut self) -> Result<()> {
        self.notes.extend(crate::cli::tunnel::locate().err().map(|missing| missing.to_string()));
        self.set(NAMES.public_base_url, "")?;
        self.set(NAMES.tunnel, "true")
    }

    /// Takes this machine's, unless that is UTC, which says more about servers than about people.
    pub fn fill_time_zone(&mut self) -> Result<()> {
        let system = TimeZone::system();
        match system.iana_name().filter(|name| name.contains('/') && !name.starts_with("Etc/")) {
            Some(name) if self.text(NAMES.time_zone).is_none() => self.set(NAMES.time_zone, name),
            _ => Ok(()),
        }
    }

    /// The secret that the chosen stack uses.
    pub fn stack_key(&self) -> Option<&'static str> {
        let chosen = self.text(NAMES.voice_stack)?;
        REMOTE_STACKS.into_iter().find(|(stack, ..)| *stack == chosen).map(|(_, key, _)| key)
    }

    /// Saves what this set-up needs and only the environment holds, so that it outlives the shell.
    pub fn keep_environment(&mut self) -> Result<()> {
        let phone = [
            NAMES.twilio_account_sid,
            NAMES.twilio_auth_token,
            NAMES.twilio_from_number,
            NAMES.public_base_url,
        ];
        // Half an account is some other program's.
        let has_account = self.config()?.twilio_account.is_some();
        for name in phone.into_iter().filter(|_| has_account).chain(self.stack_key()) {
            if let Some(Origin::Variable(_)) = self.values.origin(name) {
                let text = self.text(name).unwrap_or_default().to_owned();
                self.set(name, &text)?;
            }
        }
        Ok(())
    }

    pub fn changes_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.changes.contains_key(name))
    }

    /// Tries the key of each stack that is newly chosen, or has a new key or address.
    pub async fn check_keys(&self) -> Result<()> {
        for (stack, key, url) in REMOTE_STACKS {
            let is_chosen = self.changes_any(&[NAMES.voice_stack])
                && self.text(NAMES.voice_stack) == Some(stack);
            if is_chosen || self.changes_any(&[key, url]) {
                let mut trial = self.clone();
                trial.values.set(NAMES.voice_stack, stack)?;
                voice::check_key(&trial.config()?).await.map_err(anyhow::Error::msg)?;
            }
        }
        Ok(())
    }

    /// Tries the credentials, and gives the numbers that can call. `None` if there is no account.
    pub async fn check_account(&mut self) -> Result<Option<Vec<String>>> {
        let Some(rest) = self.rest()? else { return Ok(None) };
        let account = rest.account().await?;
        let owned = rest.numbers().await?.into_iter().filter(|number| number.can_call());
        let owned: Vec<_> = owned.map(|number| crate::text::inert(&number.phone_number)).collect();
        self.notes.extend(account.is_trial().then(|| explain(0)));
        self.notes.extend((!account.is_active()).then(|| explain(20005)));
        self.notes.extend(owned.is_empty().then(|| {
            "The account has no number that can call. Buy one under Phone Numbers in Twilio's \
             console, then run `ghost setup` again."
                .to_owned()
        }));
        Ok(Some(owned))
    }

    pub async fn check_from_number(&self) -> Result<()> {
        let (Some(rest), Some(from)) = (self.rest()?, self.text(NAMES.twilio_from_number)) else {
            return Ok(());
        };
        let from = Number::parse(from, self.config()?.region)?;
        let owned = rest.number(&from).await?;
        let owned = owned.with_context(|| format!("The Twilio account does not own {from}."))?;
        ensure!(owned.can_call(), "{from} cannot make calls. Choose a number with Voice.");
        Ok(())
    }

    pub fn changed(&self) -> Vec<&'static str> {
        self.changes.keys().copied().collect()
    }

    /// Gives what a phone call still lacks, and the notes.
    pub fn save(mut self) -> Result<(Vec<&'static str>, Vec<String>)> {
        let Config { twilio, settings, .. } = self.config()?;
        let mut missing = twilio.err().unwrap_or_default();
        missing.retain(|name| !(settings.tunnel && *name == PUBLIC_BASE_URL));
        let find = |(name, text)| Ok((catalogue::find(name).map_err(|it| anyhow!(it))?, text));
        let changes = self.changes.into_iter().map(find).collect::<Result<Vec<_>>>()?;
        if !changes.is_empty() {
            self.notes.extend(config::save(&self.home, &changes)?);
        }
        Ok((missing, self.notes))
    }

    fn rest(&self) -> Result<Option<Rest>> {
        if let Some(account) = self.config()?.twilio_account {
            return Rest::new(&account).map(Some);
        }
        let given = |name: &&str| self.changes.get(*name).is_some_and(|text| !text.is_empty());
        ensure!(
            ![NAMES.twilio_account_sid, NAMES.twilio_auth_token].iter().any(given),
            "Twilio needs both TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN."
        );
        Ok(None)
    }
}
