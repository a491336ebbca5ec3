package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.testing.ChildJvm;
import org.junit.jupiter.api.Test;

class ColumnAnalyticsTest {
    @Test
    void theReportOnASmallTableIsRightAndItsCheckNoticesAWrongOne() {
        float[] amounts = {60, 10, 100, 50, 80};
        int[] stores = {7, 7, 999, 0, 7};
        try (Device gpu = Device.open()) {
            ColumnAnalytics.Report report = ColumnAnalytics.analyze(gpu, amounts, stores);
            assertArrayEquals(new double[] {3, 80, Math.sqrt(800.0 / 3), 100, 80, 0, 140, 100},
                    new double[] {report.count, report.mean, report.deviation, report.greatest, report.median,
                        report.totalByStore[0], report.totalByStore[7], report.totalByStore[999]}, 1e-12);
            ColumnAnalytics.check(report, amounts, stores);
            report.totalByStore[7]++;
            assertThrows(IllegalStateException.class, () -> ColumnAnalytics.check(report, amounts, stores));
        }
    }

    @Test
    void theAnalyticsRunOnManyRowsAndOnNone() {
        ColumnAnalytics.main(new String[] {"0"});
        String output = ChildJvm.of(ColumnAnalytics.class, "20000").output();
        assertTrue(output.contains("of 20000 sales are large") && output.contains("The CPU agrees"), output);
    }
}
