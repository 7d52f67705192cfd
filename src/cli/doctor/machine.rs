//! The store, the voice stack and the language model.

use anyhow::Result;
use ghost_speech::models::{CheckError, Model};
use jiff::Timestamp;

use super::Check;
use crate::config::{Config, VoiceStack};
use crate::providers::model::ChatModel;
use crate::providers::voice;
use crate::store::Store;

pub async fn store(config: &Config) -> Vec<Check> {
    let read = async {
        config.home.create()?;
        Store::open(&config.database)?.usage(false, Timestamp::now()).await?;
        // Reading works on a disk that is full or read-only, and a call must write.
        let folder = config.database.parent().unwrap_or(config.home.path());
        std::io::Write::write_all(&mut tempfile::tempfile_in(folder)?, &[0; 4096])?;
        anyhow::Ok("The database opens, and its folder can be written.")
    };
    let advice = |error| anyhow::anyhow!("{error:#}. Check the disk, or move the database aside.");
    vec![Check::of("store", read.await.map_err(advice))]
}

/// Downloads what the local stack lacks or has damaged, if the user agrees.
pub async fn offer_models(config: &Config, agrees: impl Fn(&str) -> bool) -> Result<()> {
    let missing = missing_models(config);
    if !missing.is_empty() && agrees(&format!("Download {}", listed(&missing))) {
        for model in missing {
            voice::fetch_with_progress(&voice::model_cache(config), model).await?;
        }
    }
    Ok(())
}

const NO_FALLBACK: &str = "If the provider fails, there is no local model to fall back on. \
                           `GHOST_VOICE_STACK=local ghost doctor --fix` downloads one.";

pub async fn voice(config: &Config, download: Result<()>) -> Vec<Check> {
    let missing = missing_models(config);
    let fix = match download {
        Ok(()) => "`ghost doctor --fix` downloads what is missing or damaged.".to_owned(),
        Err(error) => format!("{error:#}"),
    };
    let cache = voice::model_cache(config);
    let fault =
        |model| cache.check(model).err().filter(|it| !matches!(it, CheckError::Missing { .. }));
    if let Some(fault) = wanted_models(config).find_map(fault) {
        return vec![Check::fail("models", format!("A model cannot be used: {fault}. {fix}"))];
    }
    let lacking = format!("Not downloaded yet: {}.", listed(&missing));
    let mut checks = match missing[..] {
        [] if is_local(config) => {
            vec![Check::pass("models", "Downloaded, with the right checksums.")]
        }
        [] if voice::model_cache(config).path(Model::WhisperBase).is_some() => Vec::new(),
        [] => vec![Check::warn("models", NO_FALLBACK)],
        [Model::Parakeet] => {
            vec![Check::warn(
                "models",
                format!("{lacking} Ghost hears less well without it. {fix}"),
            )]
        }
        // The round trip would download them.
        _ => return vec![Check::fail("models", format!("{lacking} {fix}"))],
    };
    match voice::stack(config) {
        Ok(stack) => checks.extend(stack.check().await.into_iter().map(Check::from)),
        Err(error) => checks.push(Check::fail("voice_stack", format!("{error:#}"))),
    }
    checks
}

pub async fn model(config: &Config) -> Vec<Check> {
    match ChatModel::from_config(config) {
        Ok(Some(model)) => model.check().await.into_iter().map(Check::from).collect(),
        Ok(None) => vec![Check::pass("model", "None is set, so hints come from reflexes alone.")],
        Err(error) => vec![Check::fail("model", format!("{error:#}"))],
    }
}

fn is_local(config: &Config) -> bool {
    config.settings.voice_stack == VoiceStack::Local
}

/// Whether a gateway could start without a download.
pub fn can_hear(config: &Config) -> bool {
    missing_models(config).iter().all(|model| *model == Model::Parakeet)
}

/// Those that the local stack needs, and any other that a gateway has fetched for itself.
fn wanted_models(config: &Config) -> impl Iterator<Item = Model> {
    let second = config.settings.second_hearing.then_some(Model::Parakeet);
    let cache = voice::model_cache(config);
    let is_absent = move |model| matches!(cache.check(model), Err(CheckError::Missing { .. }));
    let all = [Model::WhisperBase, Model::Voice, Model::Entailment].into_iter().chain(second);
    all.filter(move |model| (is_local(config) && *model != Model::Entailment) || !is_absent(*model))
}

fn missing_models(config: &Config) -> Vec<Model> {
    let cache = voice::model_cache(config);
    wanted_models(config).filter(|model| cache.path(*model).is_none()).collect()
}

fn listed(models: &[Model]) -> String {
    let each = |model: &Model| format!("{} ({} MB)", model.name(), model.bytes() / 1_000_000);
    models.iter().map(each).collect::<Vec<_>>().join(", ")
}
