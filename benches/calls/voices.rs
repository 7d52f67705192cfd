//! The two people's voices. What they have said once is kept, since synthesis is slow.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::Side;
use ghost_speech::models::{Cache, Model};
use ghost_speech::{Audio, Synthesiser};
use sha2::{Digest, Sha256};

const FRAME: Duration = Duration::from_millis(20);
const FRAME_SAMPLES: usize = 160;
/// A frame with less than this share of the loudest one's power (-30 dB) is too faint to notice.
const AUDIBLE: f64 = 0.001;

pub struct Voices {
    voices: [Synthesiser; 2],
    folder: PathBuf,
}

impl Voices {
    pub async fn load(scratch: &Path) -> Result<Self> {
        let (cache, folder) = (Cache::new(None), scratch.join("speech"));
        std::fs::create_dir_all(&folder)?;
        // The gateway would fetch these by itself, but in the middle of being measured.
        for model in [Model::WhisperBase, Model::Parakeet] {
            cache.fetch(model, |_, _| ()).await?;
        }
        let load =
            async |model| anyhow::Ok(Synthesiser::load(&cache.fetch(model, |_, _| ()).await?)?);
        Ok(Self { voices: [load(Model::SecondVoice).await?, load(Model::Voice).await?], folder })
    }

    /// At 8 kHz.
    pub fn say(&self, side: Side, text: &str) -> Result<Vec<i16>> {
        let name = hex::encode(&Sha256::digest(text)[..8]);
        let path = self.folder.join(format!("{}-{name}.wav", side.name()));
        if !path.exists() {
            std::fs::write(&path, self.voices[side].speak(text)?.to_wav())?;
        }
        Ok(Audio::from_wav(&std::fs::read(path)?)?.samples)
    }
}

/// How long a line goes on after its last audible sound. Counting that as speech would make every
/// reaction look quicker.
pub fn faint_tail(samples: &[i16]) -> Duration {
    let power = |frame: &[i16]| frame.iter().map(|&it| f64::from(it).powi(2)).sum::<f64>();
    let powers: Vec<_> = samples.rchunks(FRAME_SAMPLES).map(power).collect();
    let loudest = powers.iter().copied().fold(0.0, f64::max);
    FRAME * powers.iter().take_while(|&&power| power < AUDIBLE * loudest).count() as u32
}
