//! Reads a safetensors file one tensor at a time, so that the whole is never in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::attention::HEAD;
use crate::LoadError;

/// Whisper's largest header is about 150 kB.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub struct Weights {
    path: PathBuf,
    index: Metadata,
    data_start: u64,
    /// Numbers in each position's vector.
    pub width: usize,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        let read = || -> io::Result<Self> {
            let (mut file, mut length) = (File::open(path)?, [0; 8]);
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
            let mut header = vec![0; length as usize];
            file.read_exact(&mut header)?;
            let index: Metadata = serde_json::from_slice(&header)?;
            if file.metadata()?.len() != 8 + length + index.data_len() as u64 {
                return Err(io::Error::other("the file is incomplete"));
            }
            let width = match index.info("model.encoder.conv1.bias").map(|info| &info.shape[..]) {
                Some(&[width @ HEAD..=1024]) if width % HEAD == 0 => width,
                _ => return Err(io::Error::other("not a Whisper model, tiny to medium")),
            };
            Ok(Self { path: path.to_owned(), index, data_start: 8 + length, width })
        };
        read().map_err(|error| LoadError::new(path, error))
    }

    /// Loads each layer of the `encoder` or the `decoder`, given the layer's name.
    pub fn layers<T>(
        &self,
        half: &str,
        load: impl Fn(&str) -> Result<T, LoadError>,
    ) -> Result<Vec<T>, LoadError> {
        (0..)
            .map(|number| format!("{half}.layers.{number}"))
            .take_while(|layer| self.index.info(&format!("model.{layer}.fc1.bias")).is_some())
            .map(|layer| load(&layer))
            .collect()
    }

    /// The layer's bias, or zeros if it has none.
    pub fn bias(&self, layer: &str, outputs: usize) -> Result<Vec<f32>, LoadError> {
        match self.index.info(&format!("model.{layer}.bias")) {
            Some(_) => self.read(&format!("{layer}.bias"), outputs),
            None => Ok(vec![0.0; outputs]),
        }
    }

    pub fn read(&self, name: &str, count: usize) -> Result<Vec<f32>, LoadError> {
        let mut values = Vec::with_capacity(count);
        self.each_row(name, 1, count, |row| values.extend_from_slice(row))?;
        Ok(values)
    }

    pub fn each_row(
        &self,
        name: &str,
        rows: usize,
        columns: usize,
        mut visit: impl FnMut(&[f32]),
    ) -> Result<(), LoadError> {
        let mut read = || -> io::Result<()> {
            let info = self.index.info(&format!("model.{name}")).filter(|info| {
                info.dtype == Dtype::F32 && info.shape.iter().product::<usize>() == rows * columns
            });
            let info = info.ok_or_else(|| io::Error::other(format!("{name} does not fit")))?;
            let mut file = io::BufReader::with_capacity(1 << 17, File::open(&self.path)?);
            file.seek(SeekFrom::Start(self.data_start + info.data_offsets.0 as u64))?;
            let (mut bytes, mut row) = (vec![0; 4 * columns], Vec::with_capacity(columns));
            for _ in 0..rows {
                file.read_exact(&mut bytes)?;
                row.clear();
                row.extend(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
                visit(&row);
            }
            Ok(())
        };
        read().map_err(|error| LoadError::new(&self.path, error))
    }
}
