import { filesFamily } from './files/index.js';
import { shellFamily } from './shell/index.js';
import { codeFamily } from './code/index.js';
import { notebookFamily } from './notebook/index.js';
import { dataFamily } from './data/index.js';
import { excelFamily } from './excel/index.js';
import { chartFamily } from './chart/index.js';
import { databaseFamily } from './database/index.js';
import { pdfFamily } from './pdf/index.js';
import { wordFamily } from './word/index.js';
import { imageFamily } from './image/index.js';
import { webFamily } from './web/index.js';
import { researchFamily } from './research/index.js';
import { ragFamily } from './rag/index.js';
import { mathFamily } from './math/index.js';
import { weatherFamily } from './weather/index.js';
import { memoryFamily } from './memory/index.js';
import { skillsFamily } from './skills/index.js';
import type { ToolFamily } from './define.js';

export const FAMILIES: readonly ToolFamily[] = [
  filesFamily,
  shellFamily,
  codeFamily,
  notebookFamily,
  dataFamily,
  excelFamily,
  chartFamily,
  databaseFamily,
  pdfFamily,
  wordFamily,
  imageFamily,
  webFamily,
  researchFamily,
  ragFamily,
  mathFamily,
  weatherFamily,
  memoryFamily,
  skillsFamily,
];
