"""Every recording that the package ships, by the name of its folder."""

from herdlib.recording import audits, cho, okawa, studies, zhang

RECIPES = cho.RECIPES | okawa.RECIPES | zhang.RECIPES | audits.RECIPES | studies.RECIPES
