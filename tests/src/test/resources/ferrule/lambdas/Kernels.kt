import ferrule.Body
import ferrule.Device
import kotlin.math.abs
import kotlin.math.sqrt

data class Point(val x: Float, val y: Float) {
    operator fun plus(other: Point) = Point(x + other.x, y + other.y)
}

enum class Mode { SUM, PRODUCT }

object Tables {
    val squares = IntArray(8) { it * it }
}

private fun Int.collatz(limit: Int = 100): Int {
    var n = this
    var steps = 0
    while (n > 1 && steps < limit) {
        n = if (n % 2 == 0) n / 2 else 3 * n + 1
        steps++
    }
    return steps
}

private fun Device.agrees(name: String, value: (Int) -> Int) {
    val actual = IntArray(20)
    forEach(actual.size) { i: Int -> actual[i] = value(i) }
    check(actual.contentEquals(IntArray(actual.size, value))) { "$name: ${actual.contentToString()}" }
}

fun main() {
    Device.open().use { gpu ->
        val x = floatArrayOf(1f, 2f, 3f)
        val y = FloatArray(3) { 10f }
        var a = 1f
        a += 1
        gpu.forEach(y.size) { i -> y[i] += a * x[i] }
        gpu.scope().use { scope ->
            val d = scope.copyOf(y)
            scope.forEach(d.length()) { i -> d[i] = d[i] + 1 }
            println(d.toArray().contentToString())
        }

        val origin = Point(1f, 2f)
        val mode = Mode.entries[1]
        gpu.agrees("loops") { i ->
            var sum = 0
            for (k in i downTo 0 step 2) sum += k
            for (value in x) sum += value.toInt()
            repeat(3) { sum += Tables.squares[(i + it) % 8] }
            sum + i.collatz() + i.coerceIn(3, 9) + (i.toUInt() shr 1).toInt()
        }
        gpu.agrees("objects") { i ->
            val (px, py) = origin + Point(i.toFloat(), 1f).copy(y = 4f)
            when (mode) {
                Mode.SUM -> (px + py).toInt()
                Mode.PRODUCT -> sqrt(abs(px * py)).toInt()
            }
        }
        gpu.agrees("reference", Int::countOneBits)

        val checked = Body.OfInt { i -> require(x[i] < 3) { "x is too large at $i" } }
        val failure = runCatching { gpu.forEach(3, checked) }.exceptionOrNull()!!
        println("$failure in ${failure.stackTrace[0].fileName}")
    }
}
