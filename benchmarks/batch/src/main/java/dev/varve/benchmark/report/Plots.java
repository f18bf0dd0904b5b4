package dev.varve.benchmark.report;

import dev.varve.benchmark.plan.Trial;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Font;
import java.awt.geom.Rectangle2D;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.batik.dom.GenericDOMImplementation;
import org.apache.batik.svggen.SVGGraphics2D;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.StandardChartTheme;
import org.jfree.chart.labels.StandardCategoryItemLabelGenerator;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.data.category.DefaultCategoryDataset;

/** Bar charts of wall times, as SVG. */
final class Plots {
  private static final int WIDTH = 760;
  private static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 12);

  /** Told apart also by the colour-blind. */
  private static final List<Color> COLOURS =
      Stream.of(0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7).map(Color::new).toList();

  private Plots() {}

  /** Returns false, and writes nothing, if there are no results. */
  static boolean bars(
      String title,
      List<Result> results,
      Function<Trial, String> group,
      Function<Trial, String> series,
      Path file)
      throws IOException {
    if (results.isEmpty()) {
      return false;
    }
    DefaultCategoryDataset seconds = new DefaultCategoryDataset();
    results.forEach(
        each ->
            seconds.addValue(each.wall(), series.apply(each.trial()), group.apply(each.trial())));
    JFreeChart chart =
        ChartFactory.createBarChart(
            title, null, "seconds", seconds, PlotOrientation.HORIZONTAL, true, false, false);
    style(chart);
    int height = 130 + seconds.getColumnCount() * (10 + 15 * seconds.getRowCount());
    SVGGraphics2D canvas =
        new SVGGraphics2D(
            GenericDOMImplementation.getDOMImplementation()
                .createDocument("http://www.w3.org/2000/svg", "svg", null));
    canvas.setSVGCanvasSize(new Dimension(WIDTH, height));
    chart.draw(canvas, new Rectangle2D.Double(0, 0, WIDTH, height));
    try (Writer out = Files.newBufferedWriter(file)) {
      canvas.stream(out, true);
    }
    return true;
  }

  private static void style(JFreeChart chart) {
    StandardChartTheme theme = new StandardChartTheme("plain");
    theme.setExtraLargeFont(new Font(Font.SANS_SERIF, Font.BOLD, 15));
    theme.setLargeFont(FONT);
    theme.setRegularFont(FONT);
    theme.apply(chart);
    CategoryPlot plot = chart.getCategoryPlot();
    plot.setBackgroundPaint(Color.WHITE);
    plot.setRangeGridlinePaint(Color.LIGHT_GRAY);
    plot.setOutlineVisible(false);
    plot.getDomainAxis().setMaximumCategoryLabelWidthRatio(0.45f);
    plot.getDomainAxis().setLowerMargin(0.01);
    plot.getDomainAxis().setUpperMargin(0.01);
    plot.getRangeAxis().setUpperMargin(0.1);
    BarRenderer bars = (BarRenderer) plot.getRenderer();
    bars.setBarPainter(new StandardBarPainter());
    bars.setItemMargin(0);
    bars.setShadowVisible(false);
    bars.setDefaultItemLabelsVisible(true);
    bars.setDefaultItemLabelGenerator(
        new StandardCategoryItemLabelGenerator(
            "{2}", new DecimalFormat("0.0", DecimalFormatSymbols.getInstance(Locale.ROOT))));
    for (int i = 0; i < COLOURS.size(); i++) {
      bars.setSeriesPaint(i, COLOURS.get(i));
    }
  }
}
