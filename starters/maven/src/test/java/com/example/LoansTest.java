package com.example;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.Device;
import org.junit.jupiter.api.Test;

/** A kernel is recorded for the jar when a test runs it, so every kernel needs a test. */
class LoansTest {
    @Test
    void interestProlongsALoan() {
        try (Device gpu = Device.open()) {
            double[] debts = {0, 100, 1_000, 20_000};
            assertArrayEquals(new int[] {0, 1, 10, 200}, Loans.monthsToRepay(gpu, debts, 0, 100));
            assertArrayEquals(new int[] {0, 2, 11, Loans.MOST_MONTHS}, Loans.monthsToRepay(gpu, debts, 0.01, 100));
        }
    }
}
