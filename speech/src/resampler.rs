//! Changing the sample rate of a stream.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};

/// Converts one channel to another rate, piece by piece, with no shift in time.
///
/// Between the usual rates it holds back 10 to 30 ms, which [`finish`](Self::finish) releases.
pub struct Resampler {
    /// `None` when there is nothing to convert.
    filter: Option<Filter>,
}

struct Filter {
    fft: Fft<f32>,
    input: Vec<f32>,
    output: Vec<f32>,
    /// Output samples of the filter's own delay that are still to be dropped.
    delay: usize,
    /// Output samples that the input so far is worth, less those handed over.
    owed: f64,
}

impl Resampler {
    /// With equal rates, or a rate of zero, samples pass through unchanged.
    pub fn new(from: u32, to: u32) -> Self {
        // 20 ms, so that every frame of a call comes out as soon as it goes in.
        let chunk = (from as usize / 50).max(1);
        let window = WindowFunction::Hann2;
        let fft = (from != to).then(|| {
            Fft::new_custom(from as usize, to as usize, chunk, 1, 1, window, FixedSync::Both).ok()
        });
        let filter = fft.flatten().map(|fft| Filter {
            input: Vec::with_capacity(fft.input_frames_next()),
            output: vec![0.0; fft.output_frames_next()],
            delay: fft.output_delay(),
            owed: 0.0,
            fft,
        });
        Self { filter }
    }

    /// Appends to `output` whatever `input` completes.
    pub fn push(&mut self, input: &[i16], output: &mut Vec<i16>) {
        let Some(filter) = &mut self.filter else { return output.extend_from_slice(input) };
        filter.owed += input.len() as f64 * filter.fft.resample_ratio();
        let mut rest = input;
        while !rest.is_empty() {
            let room = filter.fft.input_frames_next() - filter.input.len();
            let (now, later) = rest.split_at(room.min(rest.len()));
            filter.input.extend(now.iter().map(|&sample| f32::from(sample)));
            if now.len() == room {
                filter.convert(output);
            }
            rest = later;
        }
    }

    /// Appends what was held back. What is pushed afterwards starts a new stream.
    pub fn finish(&mut self, output: &mut Vec<i16>) {
        let Some(filter) = &mut self.filter else { return };
        let end = output.len() + filter.owed.round() as usize;
        while output.len() < end {
            filter.input.resize(filter.fft.input_frames_next(), 0.0);
            filter.convert(output);
        }
        output.truncate(end);
        filter.fft.reset();
        filter.input.clear();
        (filter.delay, filter.owed) = (filter.fft.output_delay(), 0.0);
    }
}

impl Filter {
    fn convert(&mut self, output: &mut Vec<i16>) {
        const SIZED: &str = "both buffers hold exactly one chunk";
        let made = self.output.len();
        let from = InterleavedSlice::new(&self.input[..], 1, self.input.len()).expect(SIZED);
        let mut to = InterleavedSlice::new_mut(&mut self.output[..], 1, made).expect(SIZED);
        self.fft.process_into_buffer(&from, &mut to, None).expect(SIZED);
        self.input.clear();

        let dropped = self.delay.min(made);
        self.delay -= dropped;
        self.owed -= (made - dropped) as f64;
        let rounded = |&sample: &f32| (sample + 0.5f32.copysign(sample)) as i16;
        output.extend(self.output[dropped..].iter().map(rounded));
    }
}
