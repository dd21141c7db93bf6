import pytest

from fimbeam.transforms.syntax.license import license_header, license_header_end


@pytest.mark.parametrize(
    ("kept", "header", "rest"),
    [
        ("", "/*\n * Copyright (c) 2020 Ann\n */\n\n", "/** Adds. */\nint add();\n"),
        ("", "// SPDX-License-Identifier: MIT\n/* Copyright 2020 Ann */\n", "#include <a.h>\n"),
        ("", "// Copyright 2014 The Authors.\n// See the LICENSE file.\n\n", "//go:build linux\n\npackage a\n"),
        ("", "// Copyright 2020 Ann\n", "//! The crate.\n#![no_std]\n"),
        ("#!/usr/bin/python\n# -*- coding: utf-8 -*-\n", "# Licensed under the MIT licence.\n#\n", "import os\n"),
        ("// Vectors -*- C++ -*-\n\n", "// This library is free software.\n\n", "#pragma once\n"),
        ("#ifndef A_H\n#define A_H\n", "/* Copyright 2020 Ann */\n", "#endif\n"),
        ("<?php\n", "/* @license MIT */\n", "echo 1;\n"),
        ('<?xml version="1.0"?>\n', "<!-- © Ann -->\n", "<a/>\n"),
        ("", "-- All rights reserved.\n", "SELECT 1;\n"),
        ("", "# Copyright 2020 Ann", ""),
    ],
)
def test_the_header_is_found_and_what_surrounds_it_stays(kept, header, rest):
    assert license_header_end(kept + header + rest) == len(kept + header)
    assert license_header(kept + header + rest) == (len(kept), len(kept + header))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Checks the copyright field of a license record.\nx = 1\n",
        "x = 1\n# Copyright 2020 Ann\n",
        "/* Copyright 2020 Ann */ int x;\n",
        "/* Copyright 2020 Ann, never closed\n",
        "/*" * 100_000,
    ],
    ids=range(6),
)
def test_no_header(text):
    assert license_header_end(text) == 0
    assert license_header(text) == (0, 0)
