package com.example;

import ferrule.Device;
import java.util.Arrays;

/** Works out how long it takes to repay each of many loans. */
public final class Loans {
    static final int MOST_MONTHS = 600;

    private Loans() {
    }

    public static void main(String[] args) {
        double[] debts = new double[10_000];
        Arrays.setAll(debts, i -> 1_000 + 10.0 * i);
        try (Device gpu = Device.open()) {
            int[] months = monthsToRepay(gpu, debts, 0.004, 900);
            System.out.println(debts.length + " loans take " + Arrays.stream(months).sum() + " payments, says "
                    + gpu.name());
        }
    }

    /** The lambda is the kernel: the GPU runs it once for each loan. */
    static int[] monthsToRepay(Device gpu, double[] debts, double monthlyRate, double payment) {
        int[] months = new int[debts.length];
        gpu.forEach(debts.length, i -> months[i] = monthsToRepay(debts[i], monthlyRate, payment));
        return months;
    }

    /** Plain Java, which runs on the GPU and on the CPU alike. */
    static int monthsToRepay(double debt, double monthlyRate, double payment) {
        int months = 0;
        for (double left = debt; left > 0 && months < MOST_MONTHS; months++) {
            left += left * monthlyRate - payment;
        }
        return months;
    }
}
