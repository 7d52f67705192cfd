//! The two people's voices. What they have said once is kept, since synthesis is slow.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ghost_copilot::call::Side;
use ghost_speech::models::{Cache, Model};
use ghost_speech::{Audio, Synthesiser};
use sha2::{Digest, Sha256};

/// The voices leave 40 ms after the last sound, which would make every reaction look quicker.
const MARGIN_SAMPLES: usize = 320;

pub struct Voices {
    voices: [Synthesiser; 2],
    folder: PathBuf,
}

impl Voices {
    pub async fn load(scratch: &Path) -> Result<Self> {
        let (cache, folder) = (Cache::new(None), scratch.join("speech"));
        std::fs::create_dir_all(&folder)?;
        // The gateway would fetch these by itself, but in the middle of being measured.
        for model in [Model::WhisperBase, Model::WhisperSmall] {
            cache.fetch(model, |_, _| ()).await?;
        }
        let load =
            async |model| anyhow::Ok(Synthesiser::load(&cache.fetch(model, |_, _| ()).await?)?);
        Ok(Self { voices: [load(Model::SecondVoice).await?, load(Model::Voice).await?], folder })
    }

    /// At 8 kHz, and ending on its last sound.
    pub fn say(&self, side: Side, text: &str) -> Result<Vec<i16>> {
        let name = hex::encode(&Sha256::digest(text)[..8]);
        let path = self.folder.join(format!("{}-{name}.wav", side.name()));
        if !path.exists() {
            std::fs::write(&path, self.voices[side].speak(text)?.to_wav())?;
        }
        let mut samples = Audio::from_wav(&std::fs::read(path)?)?.samples;
        samples.truncate(samples.len().saturating_sub(MARGIN_SAMPLES));
        Ok(samples)
    }
}
