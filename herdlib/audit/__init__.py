"""An audit: the debates of a panel or of a user's own team, and their control. Then `Score`."""
