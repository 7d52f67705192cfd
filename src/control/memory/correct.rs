//! Mends a summary. What Ghost first wrote, and the words that it took it from, are kept.

use anyhow::{Context, Result, bail, ensure};
use ghost_copilot::call::Side;
use ghost_copilot::{Commitment, FigureStatus, Outcome, Summary, Terms};
use ghost_policy::redact_typed;
use jiff::civil::{Date, Time};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Memory, reword, tidy};
use crate::calls::{CallLog, no_call};
use crate::control::{Answer, wording};
use crate::store::{CallId, Corrected, Correction};
use crate::text::inert;

const MAX_VALUE_CHARS: usize = 200;
const MAX_CORRECTIONS: usize = 200;
const SYMBOLS: [(char, &str); 4] = [('£', "GBP"), ('€', "EUR"), ('$', "USD"), ('₹', "INR")];

#[derive(Serialize, JsonSchema)]
pub struct CorrectedSummary {
    summary: Summary,
    corrections: Vec<Correction>,
    session_id: CallId,
}

impl Memory<'_> {
    pub(super) async fn correct(
        &self,
        call: Option<&str>,
        what: &str,
        value: String,
    ) -> Result<CorrectedSummary> {
        let id = match call {
            Some(id) => id.parse()?,
            None => self.store.latest().await?.ok_or_else(|| no_call(None))?.id,
        };
        let call =
            CallLog::stored(self.store, Some(&id)).await?.ok_or_else(|| no_call(Some(&id)))?;
        let original = call.view()?.summary.context("That call has no summary to correct yet.")?;
        let (what, value) = (tidy(what).to_lowercase().replace('-', "_"), tidy(&value));
        ensure!(!value.is_empty(), "Give the new value, or `none` to take it away.");
        ensure!(
            value.chars().count() <= MAX_VALUE_CHARS,
            "Keep it to {MAX_VALUE_CHARS} characters."
        );
        let line = format!("{what}: {value}");
        ensure!(
            redact_typed(&line).text == line,
            "Ghost does not store passwords or card numbers."
        );
        let user_name = self.config.call.user_name.clone();
        let mend = move |corrected: &mut Corrected| {
            let value = Some(value.as_str()).filter(|it| !it.eq_ignore_ascii_case("none"));
            apply(corrected, &what, value, user_name.as_deref())
        };
        let Corrected { summary, corrections, .. } =
            self.store.correct(&id, original, mend).await?;
        Ok(CorrectedSummary { summary, corrections, session_id: id })
    }
}

fn apply(it: &mut Corrected, what: &str, value: Option<&str>, user: Option<&str>) -> Result<()> {
    ensure!(it.corrections.len() < MAX_CORRECTIONS, "A call takes {MAX_CORRECTIONS} corrections.");
    let doubts_before = doubts(&it.summary);
    let correction = match what.split_once(' ') {
        Some((part @ ("commitment" | "due" | "who"), number)) => {
            let (was, now, quote) = mend_commitment(it, part, number, value)?;
            Correction { what: what.to_owned(), was, now, quote }
        }
        _ => {
            let before = it.summary.clone();
            mend_deal(&mut it.summary, what, value)?;
            let [was, now] = [&before, &it.summary].map(|summary| reword::value(summary, what));
            reword::after(&before, &mut it.summary, what, user);
            // The quote is evidence for the old value, and not for a new one.
            let evidence = (was != now).then(|| it.summary.evidence.remove(what)).flatten();
            let quote = evidence.map(|evidence| evidence.quote);
            Correction { what: what.to_owned(), was, now, quote }
        }
    };
    let confirms = doubts(&it.summary) < doubts_before;
    ensure!(correction.was != correction.now || confirms, "It says that already.");
    let quote = correction.quote.filter(|quote| !quote.is_empty());
    it.corrections.push(Correction { quote, ..correction });
    Ok(())
}

fn doubts(summary: &Summary) -> usize {
    summary.doubtful.len() + summary.commitments.iter().filter(|it| it.doubtful).count()
}

fn mend_deal(summary: &mut Summary, what: &str, value: Option<&str>) -> Result<()> {
    summary.confirm(what);
    let Summary { outcome, terms, figures, .. } = summary;
    let old_price = terms.amount;
    match what {
        "outcome" => {
            *outcome =
                named(value).context("An outcome is agreed, partial, not_agreed or unclear.")?;
        }
        "amount" => mend_amount(terms, value)?,
        "currency" => terms.currency = value.map(currency).transpose()?,
        "date" => terms.date = value.map(date).transpose()?.map(|date| date.to_string()),
        "time" => terms.time = value.map(time).transpose()?,
        "party_size" => {
            let size = value.map(str::parse).transpose();
            terms.party_size = size.ok().context("A party's size is a whole number.")?;
        }
        "reference" => terms.reference = value.map(str::to_owned),
        "contact" => terms.contact = value.map(str::to_owned),
        _ => bail!(
            "Name what to correct: outcome, amount, currency, date, time, party_size, reference or \
             contact; or commitment N, due N or who N."
        ),
    }
    let is_on_the_table = |status| matches!(status, FigureStatus::Agreed | FigureStatus::Offered);
    let price =
        figures.iter().rposition(|it| Some(it.amount) == old_price && is_on_the_table(it.status));
    match (price, terms.amount) {
        (Some(at), Some(amount)) => {
            let figure = &mut figures[at];
            (figure.amount, figure.currency) = (amount, terms.currency.clone());
            figure.doubtful &= what != "amount";
            if what == "outcome" {
                let is_agreed = *outcome == Outcome::Agreed;
                figure.status =
                    if is_agreed { FigureStatus::Agreed } else { FigureStatus::Offered };
            }
        }
        (Some(at), None) => drop(figures.remove(at)),
        (None, _) => {}
    }
    Ok(())
}

/// What it was, what it is now, and its quote.
fn mend_commitment(
    corrected: &mut Corrected,
    part: &str,
    number: &str,
    value: Option<&str>,
) -> Result<(Option<String>, Option<String>, Option<String>)> {
    let Corrected { summary: Summary { commitments, .. }, serials, corrections } = corrected;
    let (count, at) =
        (commitments.len(), number.parse::<usize>().ok().and_then(|n| n.checked_sub(1)));
    if let (true, "commitment", Some(text)) = (at == Some(count), part, value) {
        let (text, quote) = (text.to_owned(), String::new());
        commitments.push(Commitment {
            who: Side::Them,
            text,
            due: None,
            doubtful: false,
            turn: 0,
            quote,
        });
        // Each earlier correction may have dropped one, whose serial must not come back.
        serials.push(count + corrections.len());
        return Ok((None, value.map(str::to_owned), None));
    }
    let at = at.filter(|&at| at < count).with_context(|| {
        format!(
            "That call's summary lists {count}. `correct commitment {} TEXT` adds one.",
            count + 1
        )
    })?;
    let show = |it: &Commitment| match part {
        "due" => it.due.map(|due| due.to_string()),
        "who" => Some(it.who.name().to_owned()),
        _ => Some(it.text.clone()),
    };
    let it = &mut commitments[at];
    let (was, quote) = (show(it), Some(it.quote.clone()));
    match (part, value) {
        ("due", _) => (it.due, it.doubtful) = (value.map(date).transpose()?, false),
        ("who", _) => it.who = named(value).context("Say who is to do it: you or them.")?,
        (_, Some(text)) => text.clone_into(&mut it.text),
        (_, None) => {
            commitments.remove(at);
            serials.remove(at);
            return Ok((was, None, quote));
        }
    }
    Ok((was, show(it), quote))
}

/// A symbol does not overrule a currency that is known: `$` may be any of several.
fn mend_amount(terms: &mut Terms, value: Option<&str>) -> Result<()> {
    let Some(value) = value else {
        (terms.amount, terms.currency) = (None, None);
        return Ok(());
    };
    let is_numeral = |c: char| c.is_ascii_digit() || c == '.' || c == ',';
    let digits = value.trim_matches(|c| !is_numeral(c));
    let (whole, cents) = digits.split_once('.').unwrap_or((digits, ""));
    let is_plain = whole.split(',').skip(1).all(|group| group.len() == 3) && cents.len() <= 2;
    let amount = digits.replace(',', "").parse().ok().filter(|it: &f64| is_plain && it.is_finite());
    let amount = amount.context("Write the amount as 85, 85.50 or 1,250.")?;
    match value.replacen(digits, "", 1).trim() {
        "" => {}
        "$" if terms.currency.as_ref().is_some_and(|code| code.ends_with('D')) => {}
        unit => terms.currency = Some(currency(unit)?),
    }
    terms.amount = Some(amount);
    Ok(())
}

fn currency(text: &str) -> Result<String> {
    let symbol = SYMBOLS.iter().find(|(symbol, _)| text.parse() == Ok(*symbol));
    let is_code = text.len() == 3 && text.chars().all(|c| c.is_ascii_alphabetic());
    let code = symbol.map(|(_, code)| *code).or(is_code.then_some(text));
    Ok(code.context("Write the currency as a code, such as USD.")?.to_uppercase())
}

fn date(text: &str) -> Result<Date> {
    text.parse().ok().context("Write the date as year, month and day, such as 2027-03-05.")
}

fn time(text: &str) -> Result<String> {
    let text = text.replace(' ', "").to_uppercase();
    let time =
        ["%H:%M", "%I:%M%p", "%I%p"].iter().find_map(|form| Time::strptime(form, &text).ok());
    Ok(time.context("Write the time as 19:30 or 7:30pm.")?.strftime("%H:%M").to_string())
}

/// The variant that JSON gives this name.
fn named<T: DeserializeOwned>(value: Option<&str>) -> Option<T> {
    serde_json::from_value(json!(value?.to_lowercase().replace([' ', '-'], "_"))).ok()
}

pub fn in_words(Correction { what, was, now, quote }: &Correction) -> String {
    let [was, now] = [was, now].map(|value| value.as_deref().unwrap_or("none"));
    if was == now {
        return inert(&format!("Confirmed by you: {} is {now}", what.replace('_', " ")));
    }
    let quote = quote.iter().map(|quote| format!(", from “{quote}”")).collect::<String>();
    inert(&format!("Corrected by you: {} is {now}; it was {was}{quote}", what.replace('_', " ")))
}

impl Answer for CorrectedSummary {
    fn words(&self) -> String {
        let summary = [format!("Call {}", self.session_id), wording::summary(&self.summary)];
        wording::lines(summary.into_iter().chain(self.corrections.iter().map(in_words)), "")
    }
}
