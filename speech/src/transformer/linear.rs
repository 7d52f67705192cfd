//! The arithmetic of a layer. Matrices are flat slices, one row for each position.
//!
//! An encoder multiplies many rows at once and is bound by arithmetic, so it uses
//! [`Packed`]. A decoder multiplies a few and is bound by memory, so it uses [`Streamed`].

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Exp, Gelu, MinMax, Normalize, NormalizeOptions, Silu, Sum, SumSquareSub};

use super::weights::Weights;
use crate::LoadError;

pub const FITS: &str = "shapes were checked at load";
/// Rows for one task: its input and output stay in cache, and the weights are worth fetching.
pub const BLOCK_ROWS: usize = 48;

thread_local! {
    // Choosing a kernel asks the processor what it can do, which is slow in a virtual machine.
    pub static FLOATS: GemmExecutor<f32> = GemmExecutor::new();
    static BYTES: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// A fully connected layer.
pub trait Linear: Sized {
    fn load(weights: &Weights, name: &str, shape: Shape) -> Result<Self, LoadError>;
    fn apply(&self, input: &[f32]) -> Vec<f32>;
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub inputs: usize,
    pub outputs: usize,
}

/// Weights laid out for `rten`'s matrix kernels.
pub struct Packed {
    shape: Shape,
    matrix: PackedMatrix,
    bias: Vec<f32>,
}

enum PackedMatrix {
    Bytes { matrix: PackedBMatrix<i8>, scales: Vec<f32>, sums: Vec<i32> },
    Floats(PackedBMatrix<f32>),
}

/// Weights of one byte each, with a scale for each output, read once from start to end.
pub struct Streamed {
    shape: Shape,
    matrix: Vec<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

/// Layer normalisation.
pub struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
}

impl Shape {
    pub fn square(width: usize) -> Self {
        Self { inputs: width, outputs: width }
    }
}

impl Packed {
    /// Keeps the weights at full precision.
    pub fn exact(weights: &Weights, name: &str, shape: Shape) -> Result<Self, LoadError> {
        let rows = weights.read(&format!("{name}.weight"), shape.outputs * shape.inputs)?;
        let rows = NdTensorView::from_data([shape.outputs, shape.inputs], &rows[..]);
        let matrix = PackedMatrix::Floats(GemmExecutor::<f32>::new().prepack_b(rows.transposed()));
        Ok(Self { shape, matrix, bias: weights.bias(name, shape.outputs)? })
    }

    /// Keeps a byte for each weight on every processor. Without VNNI, x86 clips sums of byte
    /// products, so there the weights get seven bits.
    pub fn rounded(weights: &Weights, name: &str, shape: Shape) -> Result<Self, LoadError> {
        let kernel = GemmExecutor::<u8, i8, i32>::new();
        let largest = if kernel.may_saturate() { i8::MAX / 2 } else { i8::MAX };
        let Streamed { matrix, scales, bias, .. } = Streamed::within(
            largest,
            weights,
            &format!("{name}.weight"),
            weights.bias(name, shape.outputs)?,
            shape,
        )?;
        let sum = |row: &[i8]| row.iter().map(|&weight| i32::from(weight)).sum();
        let sums = matrix.chunks(shape.inputs).map(sum).collect();
        let rows = NdTensorView::from_data([shape.outputs, shape.inputs], &matrix[..]);
        let matrix = kernel.prepack_b(rows.transposed());
        Ok(Self { shape, matrix: PackedMatrix::Bytes { matrix, scales, sums }, bias })
    }

    fn apply_block(&self, input: &[f32], output: &mut [f32]) {
        let Shape { inputs, outputs } = self.shape;
        let shape = [input.len() / inputs, inputs];
        match &self.matrix {
            PackedMatrix::Floats(matrix) => {
                let rows = GemmInputA::Unpacked(NdTensorView::from_data(shape, input));
                FLOATS
                    .with(|kernel| {
                        kernel.gemm(
                            output,
                            rows,
                            GemmInputB::Packed(matrix),
                            GemmOptions::default(),
                        )
                    })
                    .expect(FITS);
                output.chunks_mut(outputs).for_each(|row| add(row, &self.bias));
            }
            PackedMatrix::Bytes { matrix, scales, sums } => {
                let mut bytes = vec![0u8; input.len()];
                let rows = input.chunks(inputs).zip(bytes.chunks_mut(inputs));
                let steps: Vec<_> = rows.map(|(row, bytes)| to_unsigned(row, bytes)).collect();
                let mut products = vec![0; output.len()];
                let rows = GemmInputA::Unpacked(NdTensorView::from_data(shape, &bytes[..]));
                BYTES
                    .with(|kernel| {
                        kernel.gemm(
                            &mut products,
                            rows,
                            GemmInputB::Packed(matrix),
                            GemmOptions::default(),
                        )
                    })
                    .expect(FITS);
                let rows = output.chunks_mut(outputs).zip(products.chunks(outputs));
                for ((row, products), (step, zero)) in rows.zip(steps) {
                    vectorised(
                        #[inline(always)]
                        || {
                            let columns = scales.iter().zip(sums).zip(&self.bias);
                            for ((value, product), ((scale, sum), bias)) in
                                row.iter_mut().zip(products).zip(columns)
                            {
                                *value = (product - zero * sum) as f32 * step * scale + bias;
                            }
                        },
                    );
                }
            }
        }
    }
}

impl Linear for Packed {
    fn load(weights: &Weights, name: &str, shape: Shape) -> Result<Self, LoadError> {
        match BYTES.with(GemmExecutor::may_saturate) {
            true => Self::exact(weights, name, shape),
            false => Self::rounded(weights, name, shape),
        }
    }

    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let Shape { inputs, outputs } = self.shape;
        let mut output = vec![0.0; input.len() / inputs * outputs];
        (input.par_chunks(BLOCK_ROWS * inputs))
            .zip(output.par_chunks_mut(BLOCK_ROWS * outputs))
            .for_each(|(input, output)| self.apply_block(input, output));
        output
    }
}

impl Streamed {
    /// For a layer whose tensors are not called `weight` and `bias`.
    pub fn named(
        weights: &Weights,
        [matrix, bias]: [&str; 2],
        shape: Shape,
    ) -> Result<Self, LoadError> {
        Self::within(i8::MAX, weights, matrix, weights.read(bias, shape.outputs)?, shape)
    }

    fn within(
        largest: i8,
        weights: &Weights,
        tensor: &str,
        bias: Vec<f32>,
        shape: Shape,
    ) -> Result<Self, LoadError> {
        let mut matrix = vec![0; shape.outputs * shape.inputs];
        let mut scales = Vec::with_capacity(shape.outputs);
        weights.each_row(tensor, shape.outputs, shape.inputs, |row| {
            let bytes = &mut matrix[scales.len() * shape.inputs..];
            scales.push(to_signed(row, bytes, largest.into(), |whole| whole as i8));
        })?;
        Ok(Self { shape, matrix, scales, bias })
    }

    /// The weights of one output, which for the token table are that token's embedding.
    pub fn row(&self, output: usize) -> impl Iterator<Item = f32> {
        let row = &self.matrix[output * self.shape.inputs..][..self.shape.inputs];
        row.iter().map(move |&weight| f32::from(weight) * self.scales[output])
    }
}

impl Linear for Streamed {
    fn load(weights: &Weights, name: &str, shape: Shape) -> Result<Self, LoadError> {
        let bias = weights.bias(name, shape.outputs)?;
        Self::within(i8::MAX, weights, &format!("{name}.weight"), bias, shape)
    }

    fn apply(&self, input: &[f32]) -> Vec<f32> {
        // The most that cannot overflow 32 bits over the 4096 inputs of the widest layer.
        const LARGEST: f32 = 4095.0;
        let Shape { inputs, outputs } = self.shape;
        let mut whole = vec![0; input.len()];
        let steps: Vec<f32> = (input.chunks(inputs).zip(whole.chunks_mut(inputs)))
            .map(|(row, whole)| to_signed(row, whole, LARGEST, |whole| whole as i16))
            .collect();
        let mut output = vec![0.0; steps.len() * outputs];
        vectorised(
            #[inline(always)]
            || {
                for (column, weights) in self.matrix.chunks_exact(inputs).enumerate() {
                    for (row, step) in steps.iter().enumerate() {
                        let mut product = 0i32;
                        for (&w, &x) in weights.iter().zip(&whole[row * inputs..][..inputs]) {
                            product = product.wrapping_add(i32::from(w) * i32::from(x));
                        }
                        output[row * outputs + column] =
                            product as f32 * step * self.scales[column] + self.bias[column];
                    }
                }
            },
        );
        output
    }
}

impl Norm {
    pub fn load(weights: &Weights, name: &str) -> Result<Self, LoadError> {
        let scale = weights.read(&format!("{name}.weight"), weights.width)?;
        Ok(Self { scale, bias: weights.bias(name, weights.width)? })
    }

    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut output = input.to_vec();
        for row in output.chunks_mut(self.scale.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + 1e-5).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        output
    }
}

pub fn gelu(mut values: Vec<f32>) -> Vec<f32> {
    Gelu {}.map_mut(&mut values);
    values
}

pub fn silu(mut values: Vec<f32>) -> Vec<f32> {
    Silu {}.map_mut(&mut values);
    values
}

pub fn softmax(values: &mut [f32]) {
    let (_, max) = MinMax::new(values).dispatch();
    vectorised(
        #[inline(always)]
        || {
            for value in &mut *values {
                *value -= max
            }
        },
    );
    Exp {}.map_mut(values);
    let scale = Sum::new(values).dispatch().recip();
    vectorised(
        #[inline(always)]
        move || {
            for value in values {
                *value *= scale
            }
        },
    );
}

pub fn add(sum: &mut [f32], other: &[f32]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other);
}

/// Compiles plain loops once for each set of vector instructions and runs the best that this
/// processor has. The closure must be `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);
    impl<T, F: FnOnce() -> T> SimdOp for Work<F> {
        type Output = T;
        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }
    Work(work).dispatch()
}

/// Rounds `values` to whole numbers within ±`largest`, and returns what 1 stands for.
fn to_signed<T>(values: &[f32], whole: &mut [T], largest: f32, narrow: impl Fn(i32) -> T) -> f32 {
    let (min, max) = MinMax::new(values).dispatch();
    let step = max.max(-min).max(1e-20) / largest;
    round_into(values, whole, step, narrow);
    step
}

/// Spreads `values` over a byte, and returns what 1 stands for and the byte that stands for zero.
fn to_unsigned(values: &[f32], bytes: &mut [u8]) -> (f32, i32) {
    let (min, max) = MinMax::new(values).dispatch();
    let (min, max) = (min.min(0.0), max.max(1e-20));
    // One step is kept spare, so that rounding cannot leave the byte.
    let step = (max - min) / 254.0;
    let zero = (-min / step).ceil() as i32;
    round_into(values, bytes, step, move |whole| whole.wrapping_add(zero) as u8);
    (step, zero)
}

fn round_into<T>(values: &[f32], whole: &mut [T], step: f32, narrow: impl Fn(i32) -> T) {
    // Adding this leaves the rounded value in the low bits. Unlike a cast, that vectorises.
    const SHIFT: f32 = (3 << 22) as f32;
    let scale = step.recip();
    vectorised(
        #[inline(always)]
        move || {
            for (whole, value) in whole.iter_mut().zip(values) {
                let bits = (value * scale + SHIFT).to_bits();
                *whole = narrow(bits.wrapping_sub(SHIFT.to_bits()) as i32);
            }
        },
    );
}
