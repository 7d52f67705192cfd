//! Which models there are, and where they are kept.

mod check;
mod download;
mod hub;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use check::CheckError;
pub use download::FetchError;
use hub::Hub;

/// A model that can be downloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Model {
    /// Quick recognition, for hints.
    WhisperBase,
    /// Slower and better recognition, for the record.
    Parakeet,
    /// Ghost's voice.
    Voice,
    /// Another speaker, for the demo.
    SecondVoice,
    /// Judges what follows from a sentence. Nothing waits for it.
    Entailment,
}

/// A folder with one subfolder for each model.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    hub: Hub,
}

/// A model's files are missing or are not what they should be.
#[derive(Debug, thiserror::Error)]
#[error("cannot load {}: {cause}; delete it, and Ghost will download it again", path.display())]
pub struct LoadError {
    path: PathBuf,
    cause: String,
}

impl Model {
    /// Also the name of its subfolder.
    pub fn name(self) -> &'static str {
        match self {
            Self::WhisperBase => "whisper-base",
            Self::Parakeet => "parakeet-tdt",
            Self::Voice => "piper-ljspeech",
            Self::SecondVoice => "piper-john",
            Self::Entailment => "nli-minilm2",
        }
    }

    /// The size of the download.
    pub fn bytes(self) -> u64 {
        self.files().iter().map(|file| file.bytes).sum()
    }

    /// Where its files are on the hub, at a fixed revision.
    fn location(self) -> String {
        const VOICES: &str =
            "rhasspy/piper-voices/resolve/787e2bde51f316fdd6727dbe37b765f37c766413";
        match self {
            Self::WhisperBase => {
                "openai/whisper-base/resolve/e37978b90ca9030d5170a5c07aadb050351a65bb".into()
            }
            Self::Parakeet => {
                "nvidia/parakeet-tdt-0.6b-v3/resolve/541d1f99c6b0c3cd0b11a95167540bb8edefd82b"
                    .into()
            }
            Self::Voice => format!("{VOICES}/en/en_US/ljspeech/medium"),
            Self::SecondVoice => format!("{VOICES}/en/en_US/john/medium"),
            Self::Entailment => {
                "cross-encoder/nli-MiniLM2-L6-H768/resolve/b95119ce93d3e065de6214e38cd4a97b0f2f2c6d"
                    .into()
            }
        }
    }

    fn files(self) -> [Pinned; 2] {
        let pin = |name, bytes, sha256| Pinned { name, bytes, sha256 };
        match self {
            Self::WhisperBase => [
                pin(
                    "tokenizer.json",
                    2_480_466,
                    "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
                ),
                pin(
                    "model.safetensors",
                    290_403_936,
                    "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
                ),
            ],
            Self::Parakeet => [
                pin(
                    "tokenizer.json",
                    1_159_960,
                    "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91",
                ),
                pin(
                    "model.safetensors",
                    2_508_311_120,
                    "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
                ),
            ],
            Self::Voice => [
                pin(
                    "en_US-ljspeech-medium.onnx.json",
                    4_972,
                    "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
                ),
                pin(
                    "en_US-ljspeech-medium.onnx",
                    63_531_379,
                    "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
                ),
            ],
            Self::SecondVoice => [
                pin(
                    "en_US-john-medium.onnx.json",
                    4_965,
                    "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
                ),
                pin(
                    "en_US-john-medium.onnx",
                    63_531_379,
                    "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
                ),
            ],
            Self::Entailment => [
                pin(
                    "tokenizer.json",
                    1_356_048,
                    "82139106e603ee4e1d5bc99d056ccbed5a92bc24848b1b5a7137c26e00d0dbf6",
                ),
                pin(
                    "model.safetensors",
                    328_499_560,
                    "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35",
                ),
            ],
        }
    }
}

impl Cache {
    /// With `None`, the folder is `ghost-call/models` in the platform's cache folder.
    /// Downloads come from `HF_ENDPOINT` if that is set, and else from Hugging Face, with `HF_TOKEN`.
    pub fn new(folder: Option<PathBuf>) -> Self {
        let platform = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir);
        let variable = |name| std::env::var(name).unwrap_or_default();
        Self {
            folder: folder.unwrap_or_else(|| platform().join("ghost-call").join("models")),
            hub: Hub::new(&variable("HF_ENDPOINT"), &variable("HF_TOKEN")),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The model's folder, if every file in it has the right checksum.
    ///
    /// A file is read only when its size or its time of change differs from that at the last
    /// check, which then blocks for about a second a gigabyte. [`fetch`](Self::fetch) repairs
    /// whatever this finds.
    pub fn check(&self, model: Model) -> Result<PathBuf, CheckError> {
        let folder = self.folder.join(model.name());
        model.files().iter().try_for_each(|file| file.check(&folder))?;
        Ok(folder)
    }

    /// As [`check`](Self::check), without the reason.
    pub fn path(&self, model: Model) -> Option<PathBuf> {
        self.check(model).ok()
    }

    /// As [`path`](Self::path), with any reading done off the runtime's threads.
    pub async fn verified(&self, model: Model) -> Option<PathBuf> {
        let folder = self.folder.join(model.name());
        download::are_sound(&model.files(), &folder).await.then_some(folder)
    }

    /// Whether its files are there and no check has found them damaged. It reads none of them.
    pub fn seems_sound(&self, model: Model) -> bool {
        let folder = self.folder.join(model.name());
        model.files().iter().all(|file| file.seems_sound(&folder))
    }

    /// Downloads what is missing or damaged, and returns the model's folder.
    ///
    /// `progress` is given the bytes done and the total. Dropping the future is safe: the next
    /// fetch carries on from there. A second fetch of the same model, in any process, waits.
    pub async fn fetch(
        &self,
        model: Model,
        progress: impl FnMut(u64, u64) + Send,
    ) -> Result<PathBuf, FetchError> {
        let folder = self.folder.join(model.name());
        download::all(&self.hub, &model.location(), &model.files(), &folder, progress).await?;
        Ok(folder)
    }
}

impl LoadError {
    pub(crate) fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

#[derive(Clone, Copy)]
struct Pinned {
    name: &'static str,
    bytes: u64,
    sha256: &'static str,
}

impl Pinned {
    /// Where the file grows until its checksum is proved.
    fn partial(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.part", self.name))
    }
}
