package com.example

import ferrule.Device
import kotlin.test.Test
import kotlin.test.assertContentEquals

/** A kernel is recorded for the jar when a test runs it, so every kernel needs a test. */
class LoansTest {
    @Test
    fun `interest prolongs a loan`() {
        Device.open().use { gpu ->
            val debts = doubleArrayOf(0.0, 100.0, 1_000.0, 20_000.0)
            assertContentEquals(intArrayOf(0, 1, 10, 200), gpu.monthsToRepay(debts, 0.0, 100.0))
            assertContentEquals(intArrayOf(0, 2, 11, MOST_MONTHS), gpu.monthsToRepay(debts, 0.01, 100.0))
        }
    }
}
