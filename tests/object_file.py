"""Reads a relocatable ELF file into a form in which two assemblers' outputs can be compared."""

import struct
from collections import namedtuple
from pathlib import Path

Header = namedtuple("Header", "name type flags address offset size link info alignment entry_size")
Section = namedtuple("Section", "type flags alignment entry_size size contents relocations")
Symbol = namedtuple("Symbol", "name binding type visibility section value size")

SYMTAB, STRTAB, RELA, NOBITS, REL, GROUP, SYMTAB_SHNDX = 2, 3, 4, 8, 9, 17, 18
STT_SECTION = 3
SHN_XINDEX = 0xFFFF
SPECIAL_SECTIONS = {0: "undefined", 0xFFF1: "absolute", 0xFFF2: "common"}


def string_at(table, offset):
    return table[offset:table.index(0, offset)].decode(errors="surrogateescape")


class ObjectFile:
    """Has .sections by name, .symbols and .groups. None depends on any order in the file."""

    def __init__(self, path):
        self.data = Path(path).read_bytes()
        self.is_narrow = self.data[4] == 1
        start, step, count, names = struct.unpack_from(
            "<32xI10xHHH" if self.is_narrow else "<40xQ10xHHH", self.data)
        first = self.header_at(start)
        self.headers = [self.header_at(start + step * i) for i in range(count or first.size)]
        table = self.contents(self.headers[first.link if names == SHN_XINDEX else names])
        self.names = self.distinct([string_at(table, header.name) for header in self.headers])
        entries = self.read_symbols()
        self.symbols = sorted(entry for entry in entries[1:] if entry.type != STT_SECTION)
        self.groups = sorted(self.read_group(header, entries) for header in self.of_type(GROUP))
        relocations = {header.info: self.read_relocations(header, entries)
                       for header in self.of_type(RELA) + self.of_type(REL)}
        self.sections = {
            self.names[i]: Section(header.type, header.flags, header.alignment, header.entry_size,
                                   header.size, self.contents(header), relocations.get(i, []))
            for i, header in enumerate(self.headers)
            if i and header.type not in (SYMTAB, STRTAB, RELA, REL, GROUP, SYMTAB_SHNDX)}

    @staticmethod
    def distinct(names):
        """Numbers the later sections of one name."""
        counts = {}
        for i, name in enumerate(names):
            counts[name] = counts.get(name, 0) + 1
            names[i] = name if counts[name] == 1 else f"{name}#{counts[name]}"
        return names

    def header_at(self, offset):
        layout = "<10I" if self.is_narrow else "<IIQQQQIIQQ"
        return Header(*struct.unpack_from(layout, self.data, offset))

    def of_type(self, kind):
        return [header for header in self.headers if header.type == kind]

    def contents(self, header):
        size = 0 if header.type == NOBITS else header.size
        return self.data[header.offset:header.offset + size]

    def symbol_entries(self, table):
        if not self.is_narrow:
            return struct.iter_unpack("<IBBHQQ", self.contents(table))
        return ((name, *rest, value, size)
                for name, value, size, *rest in struct.iter_unpack("<IIIBBH", self.contents(table)))

    def read_symbols(self):
        symbols = []
        extended = b"".join(map(self.contents, self.of_type(SYMTAB_SHNDX)))
        for table in self.of_type(SYMTAB):
            strings = self.contents(self.headers[table.link])
            for name, info, other, index, value, size in self.symbol_entries(table):
                if index == SHN_XINDEX:
                    section = self.names[struct.unpack_from("<I", extended, 4 * len(symbols))[0]]
                else:
                    section = SPECIAL_SECTIONS.get(index) or self.names[index]
                text = section if info & 15 == STT_SECTION else string_at(strings, name)
                symbols.append(Symbol(text, info >> 4, info & 15, other, section, value, size))
        return symbols

    def read_relocations(self, header, symbols):
        if header.type == REL:  # its addends are among the section's contents
            return sorted((offset, info & 255, symbols[info >> 8].name, 0)
                          for offset, info in struct.iter_unpack("<II", self.contents(header)))
        return sorted((offset, kind, symbols[index].name, addend) for offset, kind, index, addend
                      in struct.iter_unpack("<QIIq", self.contents(header)))

    def read_group(self, header, symbols):
        flags, *members = (word for word, in struct.iter_unpack("<I", self.contents(header)))
        return symbols[header.info].name, flags, sorted(self.names[i] for i in members)

    def symbol(self, name):
        return next(symbol for symbol in self.symbols if symbol.name == name)
