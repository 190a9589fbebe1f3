// Workbooks as real spreadsheets make and read them.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { aptInstall, findProgram } from '../../scripts/lib/install.mjs';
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

/** Runs a Python script with openpyxl in `folder`, and gives what it prints. */
export async function openpyxl(folder: string, script: string): Promise<string> {
  const apt = findProgram('apt-get');
  if (apt) await aptInstall(['python3-openpyxl']);
  return (await promisify(execFile)(apt ? '/usr/bin/python3' : 'python3', ['-c', script], { cwd: folder }))
    .stdout;
}
