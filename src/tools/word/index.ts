import type { ToolFamily } from '../define.js';
import { wordInfo } from './word-info.js';
import { wordRead } from './word-read.js';
import { wordStructure } from './word-structure.js';

const word = { reader: 'word_read', loads: ['word_read', 'word_structure'] };

export const wordFamily: ToolFamily = {
  name: 'word',
  tools: [wordRead, wordInfo, wordStructure],
  // A .doc file cannot be read, but the reader says how to convert it.
  fileTypes: { '.docx': word, '.docm': word, '.dotx': word, '.doc': word },
};
