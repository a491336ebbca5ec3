package com.example

import ferrule.Device

const val MOST_MONTHS = 600

/** Works out how long it takes to repay each of many loans. */
fun main() {
    val debts = DoubleArray(10_000) { 1_000 + 10.0 * it }
    Device.open().use { gpu ->
        val months = gpu.monthsToRepay(debts, monthlyRate = 0.004, payment = 900.0)
        println("${debts.size} loans take ${months.sum()} payments, says ${gpu.name()}")
    }
}

/** The lambda is the kernel: the GPU runs it once for each loan. */
fun Device.monthsToRepay(debts: DoubleArray, monthlyRate: Double, payment: Double): IntArray {
    val months = IntArray(debts.size)
    forEach(debts.size) { i -> months[i] = monthsToRepay(debts[i], monthlyRate, payment) }
    return months
}

/** Plain Kotlin, which runs on the GPU and on the CPU alike. */
fun monthsToRepay(debt: Double, monthlyRate: Double, payment: Double): Int {
    var left = debt
    var months = 0
    while (left > 0 && months < MOST_MONTHS) {
        left += left * monthlyRate - payment
        months++
    }
    return months
}
