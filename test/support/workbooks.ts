// Workbooks as real spreadsheets make and read them.
import { convertWithOffice } from './office.js';

// Commas, UTF-8, values without their number formats, every sheet.
const CSV_FILTER = 'csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1';

/** What LibreOffice finds on each sheet, by the sheet's name. */
export async function sheetsAsCsv(workbook: Uint8Array): Promise<Record<string, string>> {
  const files = await convertWithOffice({ 'book.xlsx': workbook }, CSV_FILTER);
  return Object.fromEntries(
    Object.entries(files).map(([name, bytes]) => [
      name.slice('book-'.length, -'.csv'.length),
      bytes.toString(),
    ]),
  );
}
