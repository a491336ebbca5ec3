//! Pointer attributes.

use super::pages::PAGE;
use super::space::{Allocation, Kind};
use crate::abi::prelude::*;
use crate::abi::structs::{MEMORY_DEVICE, MEMORY_HOST};

const HOST_POINTER: u32 = 4;
const SYNC_MEMOPS: u32 = 6;
const DEVICE_ORDINAL: u32 = 9;
const RANGE_START: u32 = 11;
const RANGE_SIZE: u32 = 12;

/// The C types of the attributes.
enum Value {
    Int(u32),
    Word(usize),
    Long(u64),
}

/// The value of an attribute; all zero, in the attribute's type, for memory that CUDA does not know.
fn value(attribute: u32, address: usize, found: Option<&Allocation>) -> Result<Value> {
    let int = |get: fn(&Allocation) -> u32| Value::Int(found.map_or(0, get));
    let word = |get: fn(&Allocation) -> usize| Value::Word(found.map_or(0, get));
    Ok(match attribute {
        1 => word(|found| found.context),
        2 => int(|found| if found.is_host() { MEMORY_HOST } else { MEMORY_DEVICE }),
        3 => Value::Word(found.map_or(0, |_| address)),
        HOST_POINTER => Value::Word(if found.is_some_and(Allocation::is_on_device) { 0 } else { address }),
        SYNC_MEMOPS => int(|found| found.sync_memops.into()),
        7 | 20 => Value::Long(found.map_or(0, |found| found.id)),
        8 => int(|found| found.is_managed().into()),
        DEVICE_ORDINAL => Value::Int(found.map_or(-2, |found| found.device as i32) as u32),
        10 | 15 | 21 => Value::Int(0), // IPC, RDMA and decompression
        RANGE_START => word(|found| found.base),
        RANGE_SIZE => word(|found| found.size),
        13 => int(|_| 1),                                           // mapped
        14 => Value::Long(0),                                       // shareable handle types
        16 => int(|found| if found.is_writable() { 3 } else { 1 }), // access flags
        17 => word(|found| if let Kind::Pooled(pool) = found.kind { pool } else { 0 }),
        18 => word(|found| found.end().next_multiple_of(PAGE) - found.base / PAGE * PAGE),
        19 => word(|found| found.base / PAGE * PAGE),
        _ => return Err(INVALID_VALUE),
    })
}

fn write(out: Ptr<u8>, value: Value) -> Result {
    match value {
        Value::Int(value) => out.cast().write(value),
        Value::Word(value) => out.cast().write(value),
        Value::Long(value) => out.cast().write(value),
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuPointerGetAttribute(out: Ptr<u8>, attribute: u32, address: usize) -> Code {
    call(|driver| {
        let found = driver.memory.live(address).ok_or(INVALID_VALUE)?;
        ensure(attribute != HOST_POINTER || !found.is_on_device(), INVALID_VALUE)?;
        write(out, value(attribute, address, Some(found))?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuPointerGetAttributes(
    count: u32,
    attributes: Ptr<u32>,
    outs: Ptr<Ptr<u8>>,
    address: usize,
) -> Code {
    call(|driver| {
        ensure(count > 0, INVALID_VALUE)?;
        let found = driver.memory.live(address);
        for (attribute, out) in attributes.read_all(count as usize)?.into_iter().zip(outs.read_all(count as usize)?) {
            if found.is_some() || ![RANGE_START, RANGE_SIZE].contains(&attribute) {
                write(out, value(attribute, address, found)?)?;
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuPointerSetAttribute(value: Ptr<u32>, attribute: u32, address: usize) -> Code {
    call(|driver| {
        ensure(attribute == SYNC_MEMOPS, INVALID_VALUE)?;
        driver.memory.containing_mut(address).ok_or(INVALID_VALUE)?.sync_memops = value.read()? != 0;
        Ok(())
    })
}
