package dev.varve.internal.pipeline.source.files.csv;

import static dev.varve.internal.pipeline.source.files.csv.FieldRange.end;
import static dev.varve.internal.pipeline.source.files.csv.FieldRange.start;
import static dev.varve.internal.pipeline.source.text.UsualValues.UNUSUAL;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.pipeline.source.text.FloatingPoint;
import dev.varve.internal.pipeline.source.text.TextFormScanner;
import dev.varve.internal.pipeline.source.text.TextForms.Form;
import dev.varve.internal.pipeline.source.text.UsualValues;

/**
 * Parses one field's {@link UsualValues} in a block, as far as they would tell its scanner nothing
 * new. Each type has a loop of its own that calls nothing, so that its state stays in registers.
 */
final class BlockParser {
  private final int field;
  private final Type parsedAs;
  private final int scale;
  private final TextFormScanner scanner;

  BlockParser(int field, Type parsedAs, TextFormScanner scanner) {
    this.field = field;
    this.parsedAs = parsedAs;
    this.scale = parsedAs instanceof Type.Decimal decimal ? decimal.scale() : 0;
    this.scanner = scanner;
  }

  /** Gives each row its bits, or {@link UsualValues#UNUSUAL}. Returns false if it has not tried. */
  boolean parse(RowBlock block, long[] usual) {
    if ((parsedAs == Scalar.INT || parsedAs == Scalar.LONG) && scanner.expects(Form.INT)) {
      parseIntegers(block, usual);
    } else if (scale > 0 && scanner.expects(Form.DECIMAL) && scanner.scale() >= scale) {
      parseDecimals(block, usual);
    } else if (FloatingPoint.is(parsedAs) && scanner.expects(Form.DECIMAL)) {
      parseFloatingPoints(block, usual);
    } else if (parsedAs == Scalar.BOOLEAN && scanner.expects(Form.BOOLEAN)) {
      parseBooleans(block, usual);
    } else if (parsedAs == Scalar.DATE && scanner.expects(Form.DATE)) {
      parseDates(block, usual);
    } else if (parsedAs == Scalar.TIMESTAMP && scanner.expects(Form.TIMESTAMP)) {
      parseTimestamps(block, usual);
    } else {
      return false;
    }
    return true;
  }

  private void parseIntegers(RowBlock block, long[] usual) {
    byte[] text = block.bytes();
    for (int row = 0; row < block.rows(); row++) {
      long range = block.range(row, field);
      usual[row] = UsualValues.integer(text, start(range), end(range), scanner.wholeDigits());
    }
  }

  private void parseDecimals(RowBlock block, long[] usual) {
    byte[] text = block.bytes();
    for (int row = 0; row < block.rows(); row++) {
      long range = block.range(row, field);
      usual[row] =
          UsualValues.decimal(text, start(range), end(range), scanner.wholeDigits(), scale);
    }
  }

  private void parseBooleans(RowBlock block, long[] usual) {
    byte[] text = block.bytes();
    for (int row = 0; row < block.rows(); row++) {
      long range = block.range(row, field);
      usual[row] = UsualValues.truth(text, start(range), end(range));
    }
  }

  private void parseDates(RowBlock block, long[] usual) {
    byte[] text = block.bytes();
    for (int row = 0; row < block.rows(); row++) {
      long range = block.range(row, field);
      usual[row] = UsualValues.date(text, start(range), end(range));
    }
  }

  private void parseTimestamps(RowBlock block, long[] usual) {
    byte[] text = block.bytes();
    for (int row = 0; row < block.rows(); row++) {
      long range = block.range(row, field);
      usual[row] = UsualValues.timestamp(text, start(range), end(range));
    }
  }

  private void parseFloatingPoints(RowBlock block, long[] usual) {
    byte[] text = block.bytes();
    for (int row = 0; row < block.rows(); row++) {
      long range = block.range(row, field);
      int start = start(range);
      int end = end(range);
      int fraction = Math.min(scanner.scale(), UsualValues.scaleOf(text, start, end));
      long digits = UsualValues.decimal(text, start, end, scanner.wholeDigits(), fraction);
      usual[row] =
          digits == UNUSUAL
              ? UNUSUAL
              : FloatingPoint.bits(parsedAs, digits, end - start - 1, fraction);
    }
  }
}
